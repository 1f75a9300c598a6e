#include "tool/views/tally.h"

#include "common/base/alloc.h"
#include "common/base/walk.h"

#include <string.h>

struct tallier {
    const struct selection *selection;
    tally_key *key_of;
    void *context;
    struct tallies tallies;
    VEC(bool) is_on_path; /* by key */
    VEC(uint32_t) path;   /* for each frame entered, its key if it is the outermost one with it */
};

struct cost *tally_subtrees(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct cost *subtrees = alloc_array(profile->stacks.count, sizeof *subtrees);

    /* Written first: a fresh page that is read and then written faults twice. */
    memcpy(subtrees, selection->stack_costs, profile->stacks.count * sizeof *subtrees);
    for (size_t stack = profile->stacks.count; stack-- > 0;) {
        uint32_t parent = profile->stacks.items[stack].parent;

        if (parent != NONE)
            cost_add(&subtrees[parent], subtrees[stack]);
    }
    return subtrees;
}

static void enter_key(struct tallier *tallier, uint32_t key, struct cost subtree)
{
    while (key != NONE && key >= tallier->is_on_path.count) {
        VEC_PUSH(&tallier->is_on_path, false);
        VEC_PUSH(&tallier->tallies.by_key, (struct tally){0});
    }
    bool is_outermost = key != NONE && !tallier->is_on_path.items[key];

    VEC_PUSH(&tallier->path, is_outermost ? key : NONE);
    if (is_outermost) {
        tallier->is_on_path.items[key] = true;
        cost_add(&tallier->tallies.by_key.items[key].total, subtree);
    }
}

static void enter_stack(struct tallier *tallier, uint32_t stack, struct cost subtree)
{
    const struct selection *selection = tallier->selection;
    uint32_t parent = selection->profile->stacks.items[stack].parent, key = NONE;
    struct frame_range frames = selection_frames(selection, stack);
    struct placed_frame placed = {
        .stack = stack,
        .caller = parent == NONE ? NONE : selection_frames(selection, parent).first,
    };

    for (placed.frame = frames.end; placed.frame-- > frames.first; placed.caller = placed.frame) {
        key = tallier->key_of(selection, placed, tallier->context);
        enter_key(tallier, key, subtree);
    }
    if (key != NONE)
        cost_add(&tallier->tallies.by_key.items[key].self, selection->stack_costs[stack]);
}

static void leave_stack(struct tallier *tallier, uint32_t stack)
{
    struct frame_range frames = selection_frames(tallier->selection, stack);

    for (uint32_t frame = frames.first; frame < frames.end && tallier->path.count; frame++) {
        uint32_t key = tallier->path.items[--tallier->path.count];
        if (key != NONE)
            tallier->is_on_path.items[key] = false;
    }
}

struct tallies tally_frames(const struct selection *selection, tally_key *key_of, void *context)
{
    const struct profile *profile = selection->profile;
    struct tallier tallier = {.selection = selection, .key_of = key_of, .context = context};
    struct cost *subtrees = tally_subtrees(selection);
    struct walk walk;

    walk_init(&walk, profile->stacks.count);
    for (uint32_t stack = (uint32_t)profile->stacks.count; stack-- > 0;)
        if (!cost_is_zero(subtrees[stack]))
            walk_prepend(&walk, profile->stacks.items[stack].parent, stack);
    while (walk_next(&walk)) {
        if (walk.leaving)
            leave_stack(&tallier, walk.node);
        else
            enter_stack(&tallier, walk.node, subtrees[walk.node]);
    }
    walk_free(&walk);
    free(subtrees);
    VEC_FREE(&tallier.is_on_path);
    VEC_FREE(&tallier.path);
    return tallier.tallies;
}

static uint32_t function_key(const struct selection *selection, struct placed_frame placed,
                             void *context)
{
    (void)context;
    return selection->profile->frames.items[placed.frame].function;
}

struct tallies tally_functions(const struct selection *selection)
{
    return tally_frames(selection, function_key, NULL);
}

struct line_keys {
    uint32_t *by_frame; /* NONE until the frame is met */
    struct bytes_map by_line;
    struct line_tallies *result;
};

static uint32_t line_key(const struct selection *selection, struct placed_frame placed,
                         void *context)
{
    struct line_keys *keys = context;
    uint32_t *key = &keys->by_frame[placed.frame];

    if (*key == NONE) {
        const struct frame *line = &selection->profile->frames.items[placed.frame];
        uint32_t fresh = (uint32_t)keys->result->lines.count;

        *key = bytes_map_intern(&keys->by_line, line, sizeof *line, fresh);
        if (*key == fresh)
            VEC_PUSH(&keys->result->lines, *line);
    }
    return *key;
}

static void count_lines(const struct selection *selection, struct line_keys *keys)
{
    const struct profile *profile = selection->profile;
    struct line_tallies *lines = keys->result;

    VEC_EACH(execution, &profile->executions) {
        uint32_t frame = selection_frames_at(selection, execution->location).first;
        if (!selection->threads[execution->thread] ||
            (selection->functions && !selection->functions[profile->frames.items[frame].function]))
            continue;
        uint32_t key = line_key(selection, (struct placed_frame){.frame = frame}, keys);
        while (lines->work.count <= key)
            VEC_PUSH(&lines->work, (struct work){0});
        work_add_execution(&lines->work.items[key], profile, execution);
    }
    while (lines->work.count < lines->lines.count)
        VEC_PUSH(&lines->work, (struct work){0});
    while (lines->tallies.by_key.count < lines->lines.count)
        VEC_PUSH(&lines->tallies.by_key, (struct tally){0});
}

struct line_tallies tally_lines(const struct selection *selection)
{
    size_t frame_count = selection->profile->frames.count;
    struct line_tallies result = {0};
    struct line_keys keys = {.by_frame = alloc_array(frame_count, sizeof(uint32_t)),
                             .result = &result};

    memset(keys.by_frame, 0xff, frame_count * sizeof(uint32_t));
    result.tallies = tally_frames(selection, line_key, &keys);
    if (selection_has_work(selection))
        count_lines(selection, &keys);
    bytes_map_free(&keys.by_line);
    free(keys.by_frame);
    return result;
}

void line_tallies_free(struct line_tallies *tallies)
{
    VEC_FREE(&tallies->lines);
    VEC_FREE(&tallies->work);
    VEC_FREE(&tallies->tallies.by_key);
}

uint64_t *tally_own_amounts(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    uint64_t *own = alloc_array(profile->functions.count, sizeof *own);

    if (selection_has_work(selection)) {
        VEC_EACH(execution, &profile->executions) {
            uint32_t frame = selection_frames_at(selection, execution->location).first;
            if (selection->threads[execution->thread])
                own[profile->frames.items[frame].function] += execution->runs;
        }
    } else {
        for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
            own[selection_leaf(selection, stack)] += selection->stack_costs[stack].ns;
    }
    return own;
}
