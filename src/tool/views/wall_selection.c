#include "tool/views/wall_selection.h"

#include "common/base/alloc.h"
#include "tool/views/wall_split.h"

#include <string.h>

const char *const metric_names[] = {"cpu", "wall", "blocked", NULL};

/* Gives a vector that was copied by value items of its own. */
#define UNSHARE(vec)                                                              \
    ((vec)->items = copy_items((vec)->items, (vec)->count, sizeof *(vec)->items), \
     (vec)->capacity = (vec)->count)

static void *copy_items(const void *items, size_t count, size_t size)
{
    void *copy = alloc_array(count, size);

    return count ? memcpy(copy, items, count * size) : copy;
}

/* Returns the location of a new frame that is no code, in the last object. */
static uint32_t add_marker(struct profile *profile, const char *words)
{
    const char *name = arena_format(&profile->text, "[%s]", words);
    uint32_t object = (uint32_t)profile->objects.count - 1;

    VEC_PUSH(&profile->functions,
             (struct function){name, name, name, object, NONE, 0, FUNCTION_MARKER});
    VEC_PUSH(&profile->frames, (struct frame){(uint32_t)profile->functions.count - 1, NONE, 0});
    VEC_PUSH(&profile->locations,
             (struct location){object, (uint32_t)profile->frames.count - 1, 1, 0});
    return (uint32_t)profile->locations.count - 1;
}

static void add_time(struct profile *profile, struct map *stacks, struct stack stack,
                     uint32_t thread, uint64_t ns, bool is_idle)
{
    uint32_t fresh = (uint32_t)profile->stacks.count;
    uint32_t index = map_intern(stacks, map_pair(stack.parent, stack.location), fresh);

    if (index == fresh)
        VEC_PUSH(&profile->stacks, stack);
    VEC_PUSH(&profile->samples, (struct sample){.weight_ns = ns,
                                                .stack = index,
                                                .thread = thread,
                                                .flags = SAMPLE_DERIVED | SAMPLE_OFF_CPU |
                                                         (is_idle ? SAMPLE_IDLE : 0)});
}

static void add_off_cpu_time(struct profile *profile, enum metric metric, const bool *is_idle)
{
    uint32_t markers[WAIT_KINDS];
    struct map stacks = {0};

    VEC_PUSH(&profile->objects, (struct object){"", "", "", OBJECT_NO_FILE});
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        markers[kind] = add_marker(profile, kind == WAIT_UNWRAPPED ? "blocked elsewhere"
                                                                   : wait_kind_name(kind));
    VEC_EACH(wait, &profile->waits)
        add_time(profile, &stacks, (struct stack){wait->stack, markers[wait->kind]}, wait->thread,
                 wait->blocked_ns, is_idle[wait - profile->waits.items]);
    if (metric == METRIC_WALL) {
        struct stack queue = {NONE, add_marker(profile, "waiting for a CPU")};

        VEC_EACH(time, &profile->thread_times)
            add_time(profile, &stacks, queue, time->thread, time->queued_ns, false);
    }
    map_free(&stacks);
}

int wall_selection_make(const struct selection *cpu, enum metric metric,
                        struct wall_selection *wall, struct error *error)
{
    struct profile *profile = &wall->profile;

    if (!cpu->profile->thread_times.count)
        return error_set(error, "this result holds no waits, so it has only CPU time");
    if (filter_cuts_waits(&cpu->filter))
        return error_set(error,
                         "waits are totals of the whole run, so %s time cannot follow --time, "
                         "--region or --outside-mpi",
                         metric_names[metric]);
    *wall = (struct wall_selection){.profile = *cpu->profile};
    profile->text = (struct arena){0};
    profile->executions.count = 0;
    if (metric == METRIC_BLOCKED)
        profile->samples.count = 0;
    UNSHARE(&profile->objects);
    UNSHARE(&profile->functions);
    UNSHARE(&profile->frames);
    UNSHARE(&profile->locations);
    UNSHARE(&profile->stacks);
    UNSHARE(&profile->samples);
    struct wall_split split = wall_split_of(cpu);

    add_off_cpu_time(profile, metric, split.is_idle);
    wall_split_free(&split);
    if (selection_make(profile, &cpu->filter, &wall->selection, error) < 0) {
        wall_selection_free(wall);
        return -1;
    }
    wall->selection.metric = metric;
    return 0;
}

bool wall_selection_without_idle(const struct wall_selection *wall, struct selection *active)
{
    struct filter filter = wall->selection.filter;
    struct error error;

    filter.without_idle = true;
    if (!wall->selection.total.idle_ns ||
        selection_make(&wall->profile, &filter, active, &error) < 0)
        return false;
    active->metric = wall->selection.metric;
    return true;
}

void wall_selection_free(struct wall_selection *wall)
{
    selection_free(&wall->selection);
    VEC_FREE(&wall->profile.objects);
    VEC_FREE(&wall->profile.functions);
    VEC_FREE(&wall->profile.frames);
    VEC_FREE(&wall->profile.locations);
    VEC_FREE(&wall->profile.stacks);
    VEC_FREE(&wall->profile.samples);
    arena_free(&wall->profile.text);
}
