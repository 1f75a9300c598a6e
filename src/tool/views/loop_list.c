#include "tool/views/loop_list.h"

#include "common/base/alloc.h"
#include "common/base/walk.h"
#include "tool/result/work.h"
#include "tool/views/columns.h"
#include "tool/views/loop_shape.h"

#include <inttypes.h>

/* Where a location is. */
struct spot {
    uint32_t holder; /* NONE if its code is not stored */
    uint32_t step, loop;
};

struct builder {
    const struct selection *selection;
    const struct profile *profile;
    struct routines routines;
    struct looped_routine *looped; /* by function; zeroed if its code is not stored */
    struct spot *spots;            /* by location */
    struct loop_list list;
};

static void add_loops(struct loop_list *list, const struct routine *routine, uint32_t object,
                      uint32_t holder)
{
    uint32_t first = (uint32_t)list->loops.count;

    VEC_RESERVE(&list->loops, first + routine->nest.loops.count);
    VEC_EACH(found, &routine->nest.loops) {
        struct loop loop = {
            .object = object,
            .header = routine->blocks.items[found->header].address,
            .parent = found->parent == NONE ? NONE : first + found->parent,
            .holder = holder,
            .place = {holder, NONE, 0},
            .is_innermost = true,
            .is_irreducible = found->is_irreducible,
        };
        if (loop.parent != NONE) {
            loop.depth = list->loops.items[loop.parent].depth + 1;
            list->loops.items[loop.parent].is_innermost = false;
        }
        VEC_PUSH(&list->loops, loop);
    }
}

static void list_bodies(const struct routine *routine, struct loop *loops)
{
    for (uint32_t step = 0; step < routine->steps.count; step++) {
        uint32_t index = routine_loop_of(routine, step);
        if (index == NONE)
            continue;
        struct loop_work work = loop_work_of_step(&routine->steps.items[step]);

        loop_work_add(&loops[index].listed, &work);
        loops[index].has_calls |= work.of[COUNT_CALLS] != 0;
        loops[index].is_partial |= routine->blocks.items[routine->block_of[step]].has_hidden_edge;
    }
}

static void find_loops(struct builder *builder, uint32_t function)
{
    struct looped_routine *looped = &builder->looped[function];

    looped->routine = routine_make(&builder->routines.inputs[function]);
    looped->first_loop = (uint32_t)builder->list.loops.count;
    if (!looped->routine.nest.loops.count)
        return;
    looped->runs = alloc_array(looped->routine.steps.count, sizeof *looped->runs);
    add_loops(&builder->list, &looped->routine, builder->profile->functions.items[function].object,
              function);
    struct loop *loops = &builder->list.loops.items[looped->first_loop];

    list_bodies(&looped->routine, loops);
    loops_place(&builder->routines, &looped->routine, builder->selection->filter.no_inline, loops);
}

static struct spot find_spot(const struct builder *builder, const struct location *location)
{
    const struct code *code =
        routines_code_at(&builder->routines, location->object, location->address);
    const struct looped_routine *looped = code ? &builder->looped[code->function] : NULL;
    uint32_t step = looped ? routine_step_at(&looped->routine, location->address) : NONE;

    if (step == NONE)
        return (struct spot){NONE, NONE, NONE};
    uint32_t loop = routine_loop_of(&looped->routine, step);

    return (struct spot){code->function, step, loop == NONE ? NONE : looped->first_loop + loop};
}

/* A loop that a recursion has on the stack several times gets each sample once. */
static void add_times(struct builder *builder)
{
    const struct selection *selection = builder->selection;
    const struct profile *profile = builder->profile;
    struct loop *loops = builder->list.loops.items;
    struct cost *subtrees = tally_subtrees(selection);
    uint32_t *open_visits = alloc_array(builder->list.loops.count, sizeof *open_visits);
    struct walk walk;

    walk_init(&walk, profile->stacks.count);
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
        if (!cost_is_zero(subtrees[stack]))
            walk_prepend(&walk, profile->stacks.items[stack].parent, stack);
    while (walk_next(&walk)) {
        struct spot spot = builder->spots[profile->stacks.items[walk.node].location];

        for (uint32_t loop = spot.loop; loop != NONE; loop = loops[loop].parent) {
            if (walk.leaving)
                open_visits[loop]--;
            else if (open_visits[loop]++ == 0)
                cost_add(&loops[loop].time.total, subtrees[walk.node]);
        }
        if (walk.leaving && spot.loop != NONE)
            cost_add(&loops[spot.loop].time.self, selection->stack_costs[walk.node]);
        if (walk.leaving && spot.holder == NONE && !selection_is_remainder(selection, walk.node))
            cost_add(&builder->list.unstored_time, selection->stack_costs[walk.node]);
    }
    walk_free(&walk);
    free(open_visits);
    free(subtrees);
}

/* Counts have no stacks, so --function passes the function's own and inlined code. */
static bool passes_function(const struct selection *selection, uint32_t index)
{
    const struct location *location = &selection->profile->locations.items[index];
    const struct frame *frames = &selection->profile->frames.items[location->first_frame];
    uint32_t first = selection->filter.no_inline ? location->frame_count - 1 : 0;

    for (uint32_t i = first; selection->functions && i < location->frame_count; i++)
        if (selection->functions[frames[i].function])
            return true;
    return !selection->functions;
}

static struct loop_work work_of(const struct profile *profile, const struct execution *execution)
{
    struct work counts = {0};
    struct loop_work work = {0};

    work_add_execution(&counts, profile, execution);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        work.of[kind] = (uint64_t)counts.of[kind];
    return work;
}

/* Flags in `is_wanted` the loops that hold code which the filter passes. */
static void add_execution(struct builder *builder, const struct execution *execution,
                          bool *is_wanted)
{
    struct spot spot = builder->spots[execution->location];
    bool passes = passes_function(builder->selection, execution->location);

    if (spot.holder == NONE) {
        struct loop_work work = work_of(builder->profile, execution);
        if (passes)
            loop_work_add(&builder->list.unstored_work, &work);
        return;
    }
    struct looped_routine *looped = &builder->looped[spot.holder];
    const struct step *step = &looped->routine.steps.items[spot.step];

    if (looped->runs &&
        step->address == builder->profile->locations.items[execution->location].address) {
        looped->runs[spot.step].runs += execution->runs;
        looped->runs[spot.step].taken += execution->taken;
    }
    if (spot.loop != NONE) {
        struct loop_work work = work_of(builder->profile, execution);
        struct loop *loop = &builder->list.loops.items[spot.loop];

        if (work.of[COUNT_VECTOR_INSTRUCTIONS] && loop->own.vector_bits < loop->listed.vector_bits)
            work.vector_bits = isa_operand_bits(step);
        loop_work_add(&loop->own, &work);
        is_wanted[spot.loop] |= passes;
    }
}

static void add_counts(struct builder *builder)
{
    struct loop *loops = builder->list.loops.items;
    bool *is_wanted = alloc_array(builder->list.loops.count, sizeof *is_wanted);

    VEC_EACH(execution, &builder->profile->executions)
        if (builder->selection->threads[execution->thread])
            add_execution(builder, execution, is_wanted);
    for (size_t i = 0; i < builder->profile->functions.count; i++)
        if (builder->looped[i].runs)
            loops_count_trips(&builder->looped[i], loops + builder->looped[i].first_loop);
    for (size_t i = builder->list.loops.count; i-- > 0;) {
        struct loop *loop = &loops[i];

        if (!is_wanted[i]) {
            loop->own = (struct loop_work){0};
            loop->has_entries = loop->has_iterations = false;
        }
        loop_work_add(&loop->nest, &loop->own);
        if (loop->parent != NONE) {
            loop_work_add(&loops[loop->parent].nest, &loop->nest);
            is_wanted[loop->parent] |= is_wanted[i];
        }
    }
    free(is_wanted);
}

static void settle(struct loop_list *list)
{
    for (size_t i = list->loops.count; i-- > 0;) {
        struct loop *loop = &list->loops.items[i];

        loop_work_settle(&loop->listed);
        loop_work_settle(&loop->own);
        loop_work_settle(&loop->nest);
        if (loop->parent != NONE) {
            list->loops.items[loop->parent].has_calls |= loop->has_calls;
            list->loops.items[loop->parent].is_partial |= loop->is_partial;
        }
    }
}

struct loop_list loop_list_make(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct filter *filter = &selection->filter;
    struct builder builder = {
        .selection = selection,
        .profile = profile,
        .routines = routines_index(profile),
        .looped = alloc_array(profile->functions.count, sizeof *builder.looped),
        .spots = alloc_array(profile->locations.count, sizeof *builder.spots),
        .list.is_counted =
            is_counted(profile) && !filter->from_ns && !filter->to_ns && !filter->region,
    };

    VEC_RESERVE(&builder.list.loops, 1);
    for (uint32_t function = 0; function < profile->functions.count; function++)
        if (builder.routines.inputs[function].stretches.count)
            find_loops(&builder, function);
    for (size_t i = 0; i < profile->locations.count; i++)
        builder.spots[i] = find_spot(&builder, &profile->locations.items[i]);
    add_times(&builder);
    if (builder.list.is_counted)
        add_counts(&builder);
    settle(&builder.list);
    for (size_t i = 0; i < profile->functions.count; i++) {
        routine_free(&builder.looped[i].routine);
        free(builder.looped[i].runs);
    }
    free(builder.looped);
    free(builder.spots);
    routines_free(&builder.routines);
    return builder.list;
}

void loop_list_free(struct loop_list *list)
{
    VEC_FREE(&list->loops);
}

const char *loop_identity(const struct profile *profile, const struct loop *loop,
                          struct arena *text)
{
    const struct object *object = &profile->objects.items[loop->object];

    /* An irreducible loop may share its header with a natural one inside it. */
    return arena_format(text, "%s+0x%" PRIx64 "%s",
                        *object->build_id ? object->build_id : object->path, loop->header,
                        loop->is_irreducible ? "*" : "");
}

const char *loop_lines_text(const struct profile *profile, const struct loop *loop,
                            struct table *table)
{
    if (loop->place.file == NONE || !loop->place.line)
        return arena_format(&table->text, "%s+0x%" PRIx64,
                            profile->objects.items[loop->object].name, loop->header);
    const char *first = columns_place_text(table, profile, loop->place).text;

    return loop->last_line > loop->place.line
               ? arena_format(&table->text, "%s-%u", first, loop->last_line)
               : first;
}
