#include "tool/views/unnamed.h"

#include "common/base/alloc.h"
#include "tool/result/spinning.h"

#include <string.h>

/* By stack: its innermost named function, or NONE. A marker hides the callers above it, unless
 * it stands for spinning. */
static uint32_t *find_nearest_named(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    uint32_t *nearest = alloc_array(profile->stacks.count, sizeof *nearest);

    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        uint32_t parent = profile->stacks.items[stack].parent;
        uint32_t leaf = selection_leaf(selection, stack);
        enum function_kind kind = profile->functions.items[leaf].kind;

        if (kind == FUNCTION_NAMED)
            nearest[stack] = leaf;
        else if (kind == FUNCTION_UNNAMED || function_spin(&profile->functions.items[leaf]))
            nearest[stack] = parent == NONE ? NONE : nearest[parent];
        else
            nearest[stack] = NONE;
    }
    return nearest;
}

/* The C library's start-up code is above everything, so it tells nothing. */
static bool is_telling(const struct function *caller)
{
    return strncmp(caller->name, "__libc_start", strlen("__libc_start")) != 0 &&
           strcmp(caller->name, "start_thread") != 0;
}

uint32_t *unnamed_find_callers(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    uint32_t *callers = alloc_array(profile->functions.count, sizeof *callers);
    uint64_t *own_ns = alloc_array(profile->functions.count, sizeof *own_ns);
    uint32_t *nearest = find_nearest_named(selection);
    VEC(uint64_t) pair_ns = {0};
    struct map pairs = {0};

    memset(callers, 0xff, profile->functions.count * sizeof *callers);
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
        own_ns[selection_leaf(selection, stack)] += selection->stack_costs[stack].ns;
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        uint32_t leaf = selection_leaf(selection, stack), caller = nearest[stack];

        if (caller == NONE || caller == leaf || !is_telling(&profile->functions.items[caller]))
            continue;
        uint32_t pair = map_intern(&pairs, map_pair(leaf, caller), (uint32_t)pair_ns.count);
        if (pair >= pair_ns.count)
            VEC_PUSH(&pair_ns, 0);
        pair_ns.items[pair] += selection->stack_costs[stack].ns;
        if (pair_ns.items[pair] > own_ns[leaf] / 2)
            callers[leaf] = caller;
    }
    map_free(&pairs);
    VEC_FREE(&pair_ns);
    free(nearest);
    free(own_ns);
    return callers;
}
