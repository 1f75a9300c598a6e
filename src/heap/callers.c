#include "heap/callers.h"

#include <string.h>

void callers_forget(struct callers *callers)
{
    memset(callers, 0, offsetof(struct callers, known));
}

static struct caller_set *set_of(struct callers *callers, const struct call_site *site)
{
    uint64_t key = site->return_address ^ site->stack_pointer << 16;

    return &callers->sets[key * 0x9e3779b97f4a7c15ULL >> (64 - CALLER_SET_BITS)];
}

/* NULL if the stack has no proof. */
static struct known_caller *learn(struct allocator *allocator, struct caller_set *set,
                                  const struct call_site *site)
{
    struct callers *callers = &allocator->callers;

    if (!callers->scratch)
        callers->scratch = ++callers->used;

    struct known_caller *caller = &callers->known[callers->scratch];
    size_t depth =
        unwind_with_proof(site, allocator->stack, allocator->clerk.frames, &caller->proof);

    if (!depth)
        return NULL;
    caller->origin = ledger_origin(allocator->ledger, &allocator->clerk, depth);
    caller->tally = NULL;

    uint16_t *way = &set->ways[set->oldest++ % CALLER_WAYS], evicted = *way;

    *way = callers->scratch;
    callers->scratch = evicted;
    return caller;
}

static struct origin *walk_afresh(struct allocator *allocator)
{
    raw_frame *frames = allocator->clerk.frames;
    size_t depth = unwind_caller(allocator->stack, frames), own = 0;

    while (own + 1 < depth && raw_frame_object(frames[own]) == raw_frame_object(frames[0]))
        own++;
    for (size_t i = own; i < depth; i++)
        frames[i - own] = frames[i];
    return ledger_origin(allocator->ledger, &allocator->clerk, depth - own);
}

struct tally *callers_tally(struct allocator *allocator, const struct call_site *site, size_t size)
{
    struct callers *callers = &allocator->callers;
    struct caller_set *set = set_of(callers, site);
    struct known_caller *caller = NULL;
    unsigned size_class = size_class_of(size);

    for (unsigned i = 0; i < CALLER_WAYS && set->ways[i] && !caller; i++)
        if (proof_holds(&callers->known[set->ways[i]].proof, site))
            caller = &callers->known[set->ways[i]];
    if (!caller && !(caller = learn(allocator, set, site)))
        return ledger_tally(allocator->ledger, &allocator->clerk, walk_afresh(allocator),
                            size_class);
    if (!caller->tally || caller->tally->size_class != size_class)
        caller->tally =
            ledger_tally(allocator->ledger, &allocator->clerk, caller->origin, size_class);
    return caller->tally;
}
