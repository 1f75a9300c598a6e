/* Finds a loop in the source, from the lines of its instructions. */
#include "common/base/alloc.h"
#include "tool/views/loop_shape.h"

static struct frame frame_at(const struct routines *routines, const struct loop *loop,
                             uint64_t address)
{
    const struct code *code = routines_code_at(routines, loop->object, address);
    struct frame frame = {loop->holder, NONE, 0};

    for (uint32_t low = 0, high = code ? code->line_count : 0; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const struct code_line *line =
            &routines->profile->code_lines.items[code->first_line + middle];

        if (line->address <= address) {
            frame = line->frame;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return frame;
}

/* How likely the block ends with the loop's own test, and not with inlined code of its body. */
static int rank_as_test(const struct routine *routine, uint32_t block)
{
    enum { LEAVES = 4, IS_HEADER = 1, GOES_BACK = 2 };
    uint32_t loop = routine->nest.loop_of[block], header = routine->nest.loops.items[loop].header;
    int rank = block == header ? IS_HEADER : 0;

    GRAPH_EACH(edge, &routine->graph, block, FORWARDS) {
        uint32_t to = routine->graph.edges.items[edge].to;
        rank |= to == header ? GOES_BACK : nest_holds(&routine->nest, loop, to) ? 0 : LEAVES;
    }
    return rank;
}

static void place_at_tests(const struct routines *routines, const struct routine *routine,
                           bool no_inline, struct loop *loops)
{
    enum { HAS_LINE = 8 };
    int *best = alloc_array(routine->nest.loops.count, sizeof *best);

    for (uint32_t block = 0; block < routine->blocks.count; block++) {
        uint32_t index = routine->nest.loop_of[block], last = routine_last_step(routine, block);
        if (index == NONE || last == NONE)
            continue;
        struct loop *loop = &loops[index];
        struct frame frame = frame_at(routines, loop, routine->steps.items[last].address);
        int rank = rank_as_test(routine, block) + (frame.line ? HAS_LINE : 0);

        if (rank >= best[index] && !(no_inline && frame.function != loop->holder)) {
            best[index] = rank;
            loop->place = frame;
            loop->last_line = frame.line;
        }
    }
    free(best);
}

/* Compilers give moves between registers the line of the function's definition. */
static void widen(const struct profile *profile, struct loop *loop, struct frame frame)
{
    const struct function *function = &profile->functions.items[frame.function];

    if (frame.function != loop->place.function || frame.file != loop->place.file || !frame.line ||
        (frame.file == function->file && frame.line <= function->line))
        return;
    if (frame.line < loop->place.line)
        loop->place.line = frame.line;
    if (frame.line > loop->last_line)
        loop->last_line = frame.line;
}

void loops_place(const struct routines *routines, const struct routine *routine, bool no_inline,
                 struct loop *loops)
{
    place_at_tests(routines, routine, no_inline, loops);
    for (uint32_t step = 0; step < routine->steps.count; step++) {
        uint32_t loop = routine_loop_of(routine, step);
        if (loop == NONE)
            continue;
        struct frame frame = frame_at(routines, &loops[loop], routine->steps.items[step].address);
        for (; loop != NONE; loop = routine->nest.loops.items[loop].parent)
            widen(routines->profile, &loops[loop], frame);
    }
}
