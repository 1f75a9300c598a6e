#include "tool/result/totals.h"

#include "common/base/alloc.h"
#include "common/base/walk.h"
#include "tool/result/lock_waits.h"

static void add_cost(struct self_cost *sum, struct self_cost part)
{
    sum->ns += part.ns;
    sum->kernel_ns += part.kernel_ns;
    sum->samples += part.samples;
}

/* Returns the cost of each stack. */
static struct self_cost *sum_samples(const struct profile *profile, struct totals *totals)
{
    struct self_cost *by_stack = alloc_array(profile->stacks.count, sizeof *by_stack);

    VEC_EACH(sample, &profile->samples) {
        struct self_cost cost = {
            .ns = sample->weight_ns,
            .kernel_ns = sample->flags & SAMPLE_KERNEL ? sample->weight_ns : 0,
            .samples = !(sample->flags & SAMPLE_DERIVED),
        };
        add_cost(&by_stack[sample->stack], cost);
        if (sample->thread != NONE)
            add_cost(&totals->threads.items[sample->thread], cost);
    }
    return by_stack;
}

static void sum_leaves(const struct profile *profile, const struct self_cost *by_stack,
                       struct totals *totals)
{
    struct bytes_map lines = {0};

    for (size_t i = 0; i < profile->stacks.count; i++) {
        if (by_stack[i].ns == 0 && by_stack[i].samples == 0)
            continue;
        const struct location *leaf = &profile->locations.items[profile->stacks.items[i].location];
        struct frame frame = profile->frames.items[leaf->first_frame];
        uint32_t line = bytes_map_intern(&lines, &frame, sizeof frame, totals->lines.count);
        if (line >= totals->lines.count)
            VEC_PUSH(&totals->lines, (struct line_total){.frame = frame});
        add_cost(&totals->lines.items[line].self, by_stack[i]);
        add_cost(&totals->functions.items[frame.function].self, by_stack[i]);
    }
    bytes_map_free(&lines);
}

static void count_lines(const struct profile *profile, struct totals *totals)
{
    VEC(struct work) work = {0};
    struct bytes_map lines = {0};

    VEC_EACH(execution, &profile->executions) {
        const struct location *location = &profile->locations.items[execution->location];
        struct frame frame = profile->frames.items[location->first_frame];
        uint32_t line = bytes_map_intern(&lines, &frame, sizeof frame, work.count);
        if (line >= work.count) {
            VEC_PUSH(&totals->line_counts, (struct line_count){.frame = frame});
            VEC_PUSH(&work, (struct work){0});
        }
        work_add_execution(&work.items[line], profile, execution);
    }
    for (size_t line = 0; line < work.count; line++)
        for (enum measure measure = 0; measure < MEASURES; measure++)
            totals->line_counts.items[line].of[measure] = work_value(&work.items[line], measure);
    bytes_map_free(&lines);
    VEC_FREE(&work);
}

static void build_calls(const struct profile *profile, const struct self_cost *by_stack,
                        struct totals *totals)
{
    uint32_t *call_of_stack = alloc_array(profile->stacks.count, sizeof *call_of_stack);
    struct map callees = {0};

    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];
        const struct location *location = &profile->locations.items[stack.location];
        uint32_t call = stack.parent == NONE ? NONE : call_of_stack[stack.parent];
        uint32_t k = location->frame_count;
        do {
            uint32_t caller = call;
            uint32_t function = profile->frames.items[location->first_frame + --k].function;
            call = map_intern(&callees, map_pair(caller, function), totals->calls.count);
            if (call >= totals->calls.count)
                VEC_PUSH(&totals->calls, (struct call_total){caller, function, 0, 0, 0});
        } while (k > 0);
        totals->calls.items[call].self_ns += by_stack[i].ns;
        call_of_stack[i] = call;
    }
    for (size_t i = totals->calls.count; i-- > 0;) {
        struct call_total *call = &totals->calls.items[i];
        call->total_ns += call->self_ns;
        if (call->parent != NONE)
            totals->calls.items[call->parent].total_ns += call->total_ns;
    }
    map_free(&callees);
    free(call_of_stack);
}

/* Charges each function at its outermost calls only. */
static void sum_inclusive(struct totals *totals)
{
    uint32_t *open_calls = alloc_array(totals->functions.count, sizeof *open_calls);
    struct walk walk;

    walk_init(&walk, totals->calls.count);
    for (uint32_t i = totals->calls.count; i-- > 0;)
        walk_prepend(&walk, totals->calls.items[i].parent, i);
    while (walk_next(&walk)) {
        const struct call_total *call = &totals->calls.items[walk.node];
        if (walk.leaving)
            open_calls[call->function]--;
        else if (open_calls[call->function]++ == 0)
            totals->functions.items[call->function].total_ns += call->total_ns;
    }
    walk_free(&walk);
    free(open_calls);
}

static size_t count_callees_from(const struct totals *totals, uint64_t least_ns)
{
    size_t count = 0;

    VEC_EACH(call, &totals->calls)
        count += call->parent != NONE && call->total_ns >= least_ns;
    return count;
}

/* Roots always stay, so the tree still adds up to all the time. */
static void omit_light_calls(struct totals *totals)
{
    uint32_t *moved = alloc_array(totals->calls.count, sizeof *moved);
    uint64_t least_ns = 1;
    size_t kept = 0;

    while (count_callees_from(totals, least_ns) > TOTALS_MOST_CALLS)
        least_ns *= 2;
    for (size_t i = 0; i < totals->calls.count; i++) {
        struct call_total call = totals->calls.items[i];
        bool stays = call.total_ns >= (call.parent == NONE ? 1 : least_ns);
        if (call.parent != NONE)
            call.parent = moved[call.parent];
        moved[i] = stays ? kept : NONE;
        if (stays)
            totals->calls.items[kept++] = call;
        else if (call.parent != NONE)
            totals->calls.items[call.parent].omitted_ns += call.total_ns;
    }
    totals->calls.count = kept;
    free(moved);
}

static void find_mpi_callers(const struct profile *profile, struct totals *totals)
{
    VEC_EACH(call, &profile->mpi_calls) {
        struct frame caller = {NONE, NONE, 0};

        if (call->location != NONE)
            caller = profile->frames.items[profile->locations.items[call->location].first_frame];
        VEC_PUSH(&totals->mpi_callers, caller);
    }
}

static void place_waits(const struct profile *profile, struct totals *totals)
{
    if (!profile->waits.count)
        return;
    struct program_frames frames = lock_waits_frames(profile, false);

    VEC_EACH(wait, &profile->waits)
        VEC_PUSH(&totals->wait_places,
                 (struct wait_place){program_caller(&frames, wait->stack),
                                     wait_holder(&frames, wait), wait_kind_name(wait->kind)});
    program_frames_free(&frames);
}

struct totals totals_of(const struct profile *profile)
{
    size_t functions = profile->functions.count, threads = profile->threads.count;
    size_t paths = profile->region_paths.count;
    struct totals totals = {
        .functions = {alloc_array(functions, sizeof(struct function_total)), functions, functions},
        .threads = {alloc_array(threads, sizeof(struct self_cost)), threads, threads},
        .regions = {region_totals(profile, NULL), paths, paths},
    };
    struct self_cost *by_stack = sum_samples(profile, &totals);

    sum_leaves(profile, by_stack, &totals);
    count_lines(profile, &totals);
    build_calls(profile, by_stack, &totals);
    free(by_stack);
    if (totals.calls.count)
        sum_inclusive(&totals);
    omit_light_calls(&totals);
    find_mpi_callers(profile, &totals);
    VEC_EACH(total, &profile->parallels)
        VEC_PUSH(&totals.directives,
                 profile->frames.items[profile->locations.items[total->location].first_frame]);
    place_waits(profile, &totals);
    totals.heap_lines.count = heap_lines_of(profile, &totals.heap_lines.items);
    return totals;
}

void totals_free(struct totals *totals)
{
    VEC_FREE(&totals->functions);
    VEC_FREE(&totals->threads);
    VEC_FREE(&totals->lines);
    VEC_FREE(&totals->line_counts);
    VEC_FREE(&totals->calls);
    VEC_FREE(&totals->regions);
    VEC_FREE(&totals->mpi_callers);
    VEC_FREE(&totals->directives);
    VEC_FREE(&totals->wait_places);
    VEC_FREE(&totals->heap_lines);
}
