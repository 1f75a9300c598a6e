#include "tool/views/findings/parallel_regions.h"

#include "common/base/alloc.h"

#include <string.h>

static uint64_t line_of(const struct profile *profile, uint32_t location)
{
    struct frame frame = profile->frames.items[profile->locations.items[location].first_frame];

    return map_pair(frame.file, frame.line);
}

/* A region's location is in its body under libgomp, and is the call that starts it under libomp.
 * Tasks that run at its end hang under that call and not under the body, as does a body's tail
 * call. The call has the directive's line, or else is known as the body's caller. */
uint32_t *parallel_regions_by_stack(const struct profile *profile)
{
    uint32_t *regions = alloc_array(profile->stacks.count, sizeof *regions);
    struct map bodies = {0}, calls = {0}, lines = {0};

    VEC_EACH(part, &profile->parallels) {
        uint32_t holder = profile_holder(profile, part->location);
        const struct function *function = &profile->functions.items[holder];

        map_set(&calls, part->location, part->location);
        if (line_of(profile, part->location) != map_pair(NONE, 0))
            map_set(&lines, line_of(profile, part->location), part->location);
        if (strstr(function->symbol_name, "._omp_fn.") || function->kind == FUNCTION_UNNAMED)
            map_set(&bodies, holder, part->location);
    }
    VEC_EACH(stack, &profile->stacks) {
        uint32_t region = map_find(&bodies, profile_holder(profile, stack->location));

        if (region != NONE && stack->parent != NONE)
            map_intern(&calls, profile->stacks.items[stack->parent].location, region);
    }
    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];

        regions[i] = map_find(&bodies, profile_holder(profile, stack.location));
        if (regions[i] == NONE)
            regions[i] = map_find(&calls, stack.location);
        if (regions[i] == NONE)
            regions[i] = map_find(&lines, line_of(profile, stack.location));
        if (regions[i] == NONE && stack.parent != NONE)
            regions[i] = regions[stack.parent];
    }
    map_free(&bodies);
    map_free(&calls);
    map_free(&lines);
    return regions;
}
