#include "exact/guard_x86_64.h"

#include <sys/rseq.h>

/* The kernel clears a thread's descriptor when it preempts it outside the range. So the exchange
 * that arms this instruction's range also tells of any preemption since the last one. */
void guard_next_instruction(struct assembler *a, const struct sequence *sequence, size_t size)
{
    struct rseq_cs *descriptor = cache_data(a->region);

    emit_spill(a, RCX);
    emit_spill(a, RDX);
    struct point guarding = a->now;
    uint8_t *to_guard = emit_jump(a, ALWAYS, a->at);
    EMIT(a, LE32(sequence->signature));
    const uint8_t *aborted = a->at;
    for (enum reg reg = 0; reg < REGISTERS; reg++)
        if (a->now.spilled & REGISTER_BIT(reg))
            emit_unspill(a, reg);
    emit_jump_to_stub(a, ALWAYS, STUB_ABORT,
                      (struct target){a->block->start.address, a->block->start.key & KEY_MUTED});

    a->now = guarding;
    assemble_displacement(to_guard, a->at);
    emit_context(a, LOAD, RDX, FIELD(descriptor));
    emit_constant(a, RCX, (uintptr_t)descriptor);
    EMIT(a, 0x48, 0x87, 0x0a); /* xchg %rcx, (%rdx) */
    const uint8_t *start = a->at;
    EMIT(a, 0xe3, (uint8_t)(aborted - (a->at + 2))); /* jrcxz */
    emit_unspill(a, RCX);
    emit_unspill(a, RDX);
    *descriptor = (struct rseq_cs){.start_ip = (uintptr_t)start,
                                   .post_commit_offset = (size_t)(a->at - start) + size,
                                   .abort_ip = (uintptr_t)aborted};
}
