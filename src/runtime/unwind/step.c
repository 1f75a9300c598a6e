#include "runtime/unwind/step.h"

#include "runtime/unwind/cfi.h"
#include "runtime/unwind/idioms_x86_64.h"
#include "runtime/unwind/throw.h"

enum {
    MAX_JUMPS = 64,
    LARGEST_GUESSED_FRAME = 4096,
};

/* Only a change of stacks may lead downwards, and those are counted, so every walk ends. */
static enum step arrive(struct position *at, uintptr_t old_stack_pointer, bool is_return)
{
    uintptr_t stack_pointer = at->registers.value[STACK_POINTER];

    if (stack_pointer <= old_stack_pointer && ++at->jumps > MAX_JUMPS)
        return STEP_LOST;
    memory_change_stack(&at->memory, stack_pointer);
    at->is_return = is_return;
    return STEP_CALLER;
}

static enum step step_by_table(struct position *at, const struct loaded *loaded, rule how)
{
    uintptr_t address = at->registers.value[PROGRAM_COUNTER] - at->is_return;
    uintptr_t stack_pointer = at->registers.value[STACK_POINTER];
    struct eh_tables tables = loaded_tables(loaded);
    struct cfi_row row;
    struct fde fde;

    if (!eh_frame_parse(&tables, tables.start + (uint32_t)rule_offset(how), &fde) ||
        !cfi_row_at(&fde, address, &row))
        return STEP_LOST;
    if (rule_kind(how) == RULE_THROWING)
        return throw_step(at, &fde, &row) ? arrive(at, stack_pointer, at->is_return) : STEP_LOST;
    if (!cfi_apply(&fde, &row, &at->registers, &at->memory))
        return STEP_LOST;
    return arrive(at, stack_pointer, !fde.is_signal_frame);
}

static enum step step_into_context(struct position *at, uintptr_t context)
{
    uintptr_t stack_pointer = at->registers.value[STACK_POINTER];

    if (context % WORD_BYTES != 0 ||
        !memory_readable(&at->memory, context, offsetof(ucontext_t, uc_sigmask)))
        return STEP_LOST;
    registers_from_context(&at->registers, (const ucontext_t *)context);
    return arrive(at, stack_pointer, false);
}

static bool is_return_into_object(uintptr_t word, struct memory *memory)
{
    struct dl_find_object found;

    return _dl_find_object((void *)word, &found) == 0 && follows_call(word, memory);
}

/* The register may instead belong to a function further up, and following it would then leave out
 * those between. Their return addresses would lie below it, so it is trusted only if none does. */
static enum step step_by_frame_pointer(struct position *at)
{
    struct registers *registers = &at->registers;
    uintptr_t bottom = registers->value[STACK_POINTER];
    uint64_t word;

    if (!register_known(registers, FRAME_POINTER))
        return STEP_LOST;

    uintptr_t frame = registers->value[FRAME_POINTER];

    if (frame % WORD_BYTES != 0 || frame - bottom > LARGEST_GUESSED_FRAME)
        return STEP_LOST;
    for (uintptr_t address = bottom; address < frame; address += WORD_BYTES)
        if (!memory_read(&at->memory, address, &word) || is_return_into_object(word, &at->memory))
            return STEP_LOST;
    return step_simple(
        at, rule_make(RULE_TRACED, FRAME_POINTER, 2 * WORD_BYTES, rule_only_frame_pointer(true)));
}

static enum step step_without_stack_pointer(struct position *at, rule how)
{
    enum step step = step_simple(at, how);

    at->registers.known &= ~(1U << STACK_POINTER);
    return step;
}

static enum step step_to_other_stack(struct position *at, rule how)
{
    uintptr_t stack_pointer = at->registers.value[STACK_POINTER];

    at->registers.value[STACK_POINTER] = 0;
    return step_simple(at, how) == STEP_CALLER ? arrive(at, stack_pointer, true) : STEP_LOST;
}

enum step step_by_rule(struct position *at, rule how, const struct loaded *loaded)
{
    const uint64_t *value = at->registers.value;
    bool has_base = register_known(&at->registers, rule_base(how));

    at->is_guess |= rule_kind(how) == RULE_TRACED || rule_kind(how) == RULE_TRACED_NO_STACK ||
                    rule_kind(how) == RULE_UNKNOWN;
    switch (rule_kind(how)) {
    case RULE_SIMPLE:
    case RULE_TRACED:
        return step_simple(at, how);
    case RULE_TRACED_NO_STACK:
        return step_without_stack_pointer(at, how);
    case RULE_OTHER_STACK:
        at->is_guess = true;
        return step_to_other_stack(at, how);
    case RULE_TABLE:
    case RULE_THROWING:
        return loaded ? step_by_table(at, loaded, how) : STEP_LOST;
    case RULE_ROOT:
    case RULE_COROUTINE_ROOT:
        return STEP_ROOT;
    case RULE_SIGNAL_RETURN:
    case RULE_CONTEXT_SWITCH:
        /* Not a return: even a switch may be to a new context, at the start of a function. */
        return has_base ? step_into_context(at, value[rule_base(how)]) : STEP_LOST;
    case RULE_AFTER_CLONE:
        if (has_base && value[rule_base(how)] == 0)
            return STEP_ROOT;
        return step_simple(at, rule_make(RULE_SIMPLE, STACK_POINTER, WORD_BYTES, 0));
    case RULE_UNKNOWN:
        return step_by_frame_pointer(at);
    default:
        return STEP_LOST;
    }
}
