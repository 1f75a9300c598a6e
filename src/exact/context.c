#include "exact/context.h"

#include "common/base/syscall.h"
#include "exact/engine.h"
#include "exact/glue.h"
#include "exact/offsets_x86_64.h"

#include <asm/prctl.h>

#define LIES_AT(field, offset) _Static_assert(offsetof(struct context, field) == (offset), #field)
LIES_AT(registers, CONTEXT_REGISTERS);
LIES_AT(flags, CONTEXT_FLAGS);
LIES_AT(self, CONTEXT_SELF);
LIES_AT(stack_top, CONTEXT_STACK_TOP);
LIES_AT(destination, CONTEXT_DESTINATION);
LIES_AT(signal_mask, CONTEXT_SIGNAL_MASK);
LIES_AT(is_taken, CONTEXT_IS_TAKEN);
LIES_AT(pc, CONTEXT_PC);
LIES_AT(vectors, CONTEXT_VECTORS);

static struct context *_Atomic contexts;

struct context *context_list(void)
{
    return contexts;
}

static void zero_counters(struct context *context)
{
    size_t used = (engine.counter_count * sizeof(int64_t) / PAGE_BYTES + 1) * PAGE_BYTES;

    used = used < sizeof context->counters ? used : sizeof context->counters;
    SYSCALL(madvise, context->counters, used, MADV_DONTNEED);
    SYSCALL(madvise, context->seen, used, MADV_DONTNEED);
}

static struct context *make_context(void)
{
    struct context *context = map_pages(sizeof *context);

    if (!context)
        return NULL;
    SYSCALL(madvise, context, sizeof *context, MADV_NOHUGEPAGE);
    context->self = context;
    context->stack_top = context->stack + sizeof context->stack;
    context->leave_cache = glue_leave_cache;
    context->is_taken = true;
    context->next = contexts;
    while (!atomic_compare_exchange_weak(&contexts, &context->next, context))
        continue;
    return context;
}

struct context *context_take(void)
{
    static _Atomic uint32_t serials;
    struct context *context = contexts;

    while (context && (context->is_taken || atomic_exchange(&context->is_taken, true)))
        context = context->next;
    if (context)
        zero_counters(context);
    else if (!(context = make_context()))
        return NULL;
    context->serial = ++serials;
    context->starts = 0;
    context->is_guest = false;
    context->descriptor = &context->no_descriptor;
    context->no_descriptor = 0;
    context->trouble = EXACT_WHOLE;
    return context;
}

bool context_attach(struct context *context)
{
    context->tid = (int)SYSCALL(gettid);
    return SYSCALL(arch_prctl, ARCH_SET_GS, context) == 0;
}

static bool has_grown(const struct context *context, uint32_t first)
{
    typedef int64_t __attribute__((vector_size(16), may_alias)) pair;
    const pair *now = (const pair *)&context->counters[first];
    const pair *seen = (const pair *)&context->seen[first];
    pair differences = {0};

#pragma GCC unroll 32
    for (uint32_t i = 0; i < COUNTERS_A_GROUP / 2; i++)
        differences |= now[i] ^ seen[i];
    return differences[0] | differences[1];
}

static void sum_group(struct context *context, uint32_t group)
{
    if (!has_grown(context, group * COUNTERS_A_GROUP))
        return;
    for (uint32_t i = group * COUNTERS_A_GROUP; i < (group + 1) * COUNTERS_A_GROUP; i++) {
        int64_t growth = context->counters[i] - context->seen[i];
        if (!growth)
            continue;
        context->seen[i] += growth;
        for (int kind = 0; kind < COUNT_KINDS; kind++)
            context->totals.of[kind] += growth * engine.counters[i].weights.of[kind];
    }
}

void context_sum(struct context *context)
{
    enum { GROUPS_A_WORD = sizeof *context->changed };
    uint32_t words = (engine.counter_count + COUNTERS_A_GROUP * GROUPS_A_WORD - 1) /
                     (COUNTERS_A_GROUP * GROUPS_A_WORD);

    for (uint32_t first = 0; first < COUNTERS_UNMARKED && first < engine.counter_count;
         first += COUNTERS_A_GROUP)
        sum_group(context, first / COUNTERS_A_GROUP);
    if (engine.observer) { /* code for a whole process marks nothing, since reads are rare there */
        for (uint32_t group = 0; group < words * GROUPS_A_WORD; group++)
            sum_group(context, group);
        return;
    }
#pragma GCC unroll 4
    for (uint32_t word = 0; word < words; word++) {
        if (__builtin_expect(!context->changed[word], true))
            continue;
        /* In one step, since a signal's handler may mark another group. */
        uint64_t changed = __atomic_exchange_n(&context->changed[word], 0, __ATOMIC_RELAXED);
        for (uint32_t byte = 0; changed; byte++, changed >>= 8)
            if (changed & 0xff)
                sum_group(context, word * GROUPS_A_WORD + byte);
    }
}
