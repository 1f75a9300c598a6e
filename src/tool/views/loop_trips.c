/* A loop's entries and iterations, from how often its instructions ran. */
#include "tool/views/loop_shape.h"

/* How often some edges were passed. Nothing counts those out of the root or a jump table. */
struct passes {
    uint64_t count;
    bool is_unknown;
};

static void add_passes(struct passes *sum, const struct looped_routine *looped, uint32_t index)
{
    const struct edge *edge = &looped->routine.graph.edges.items[index];
    uint32_t last = routine_last_step(&looped->routine, edge->from);

    if (last == NONE)
        sum->is_unknown = true;
    else if (edge->is_taken)
        sum->count += looped->runs[last].taken;
    else
        sum->count += looped->runs[last].runs - looped->runs[last].taken;
}

static bool has_effects(const uint64_t work[COUNT_KINDS])
{
    return work[COUNT_STORES] || work[COUNT_FP_INSTRUCTIONS] || work[COUNT_CALLS];
}

static bool block_has_effects(const struct routine *routine, const struct block *block)
{
    for (uint32_t i = 0; i < block->step_count; i++) {
        struct loop_work work = loop_work_of_step(&routine->steps.items[block->first_step + i]);
        if (has_effects(work.of))
            return true;
    }
    return false;
}

/* A loop that tests at its top, as unoptimised code does, runs its header once more than its body.
 * Such a header only decides, and the work is in the rest. Returns the runs that left at once. */
static uint64_t failed_tests(const struct looped_routine *looped, uint32_t index,
                             const struct loop *loop)
{
    const struct routine *routine = &looped->routine;
    uint32_t header = routine->nest.loops.items[index].header;
    struct passes left = {0};

    if (block_has_effects(routine, &routine->blocks.items[header]) ||
        (loop->is_innermost && !has_effects(loop->listed.of)))
        return 0;
    GRAPH_EACH(edge, &routine->graph, header, FORWARDS)
        if (!nest_holds(&routine->nest, index, routine->graph.edges.items[edge].to))
            add_passes(&left, looped, edge);
    return left.count;
}

static void count_trips(const struct looped_routine *looped, uint32_t index, struct loop *loop)
{
    const struct routine *routine = &looped->routine;
    uint32_t header = routine->nest.loops.items[index].header;
    const struct block *block = &routine->blocks.items[header];
    struct passes back = {0}, in = {0};

    GRAPH_EACH(edge, &routine->graph, header, BACKWARDS) {
        bool is_back = nest_holds(&routine->nest, index, routine->graph.edges.items[edge].from);
        add_passes(is_back ? &back : &in, looped, edge);
    }
    uint64_t seen = back.count + in.count;
    uint64_t runs = block->step_count ? looped->runs[block->first_step].runs : seen;
    uint64_t failed = failed_tests(looped, index, loop);

    loop->header_runs = runs;
    loop->has_iterations = failed <= runs;
    loop->iterations = runs - failed;
    /* Runs of the header that no counted edge explains must have one possible cause. */
    loop->has_entries = runs == seen || (runs > seen && back.is_unknown != in.is_unknown &&
                                         !block->has_hidden_edge);
    loop->entries = in.is_unknown ? runs - back.count : in.count;
}

void loops_count_trips(const struct looped_routine *looped, struct loop *loops)
{
    for (uint32_t i = 0; i < looped->routine.nest.loops.count; i++)
        if (!loops[i].is_irreducible)
            count_trips(looped, i, &loops[i]);
}
