#include "tool/rocprof/graph.h"

#include "common/base/alloc.h"

#include <math.h>
#include <string.h>

/* A chain of names from a root. Threads mostly have the same few. */
struct path {
    const char *name;
    uint32_t parent; /* NONE under the root */
};

/* Row N is the root of thread N. A parent comes before its children. */
struct builder {
    const struct profile *profile;
    VEC(struct graph_row) rows;
    VEC(struct path) paths;
    struct bytes_map names;
    struct map children;    /* from a path and a name's number, to a path */
    struct map places;      /* from a stack or a region path, to its path */
    struct map row_of_path; /* from a thread and a path */
    VEC(uint32_t) pending;
};

static double seconds(uint64_t ns)
{
    return (double)ns / 1e9;
}

static void add_laps(struct laps *sum, struct laps more)
{
    if (!more.count)
        return;
    double before = (double)sum->count, added = (double)more.count, gap = more.mean - sum->mean;
    sum->least = sum->count ? fmin(sum->least, more.least) : more.least;
    sum->greatest = fmax(sum->greatest, more.greatest);
    sum->scatter += more.scatter + gap * gap * before * added / (before + added);
    sum->mean += gap * added / (before + added);
    sum->count += more.count;
}

static void add_row(struct graph_row *sum, const struct graph_row *more)
{
    sum->count += more->count;
    sum->sum += more->sum;
    add_laps(&sum->laps, more->laps);
}

static uint32_t child_of(struct builder *builder, uint32_t parent, const char *name)
{
    uint32_t fresh = (uint32_t)builder->paths.count;
    uint32_t number =
        bytes_map_intern(&builder->names, name, strlen(name), (uint32_t)builder->names.count);
    uint32_t path = map_intern(&builder->children, map_pair(parent, number), fresh);

    if (path == fresh)
        VEC_PUSH(&builder->paths, (struct path){name, parent});
    return path;
}

/* A function that calls itself is one row. */
static uint32_t follow_location(struct builder *builder, uint32_t path, uint32_t index)
{
    const struct profile *profile = builder->profile;
    const struct location *location = &profile->locations.items[index];

    for (uint32_t i = location->frame_count; i-- > 0;) {
        uint32_t function = profile->frames.items[location->first_frame + i].function;
        const char *name = profile->functions.items[function].name;

        if (path == NONE || strcmp(builder->paths.items[path].name, name) != 0)
            path = child_of(builder, path, name);
    }
    return path;
}

/* `place` is a stack or a region path. */
static uint32_t path_of(struct builder *builder, uint32_t place, bool is_region)
{
    const struct profile *profile = builder->profile;
    uint32_t path = NONE;

    while (place != NONE && (path = map_find(&builder->places, place)) == NONE) {
        VEC_PUSH(&builder->pending, place);
        place = is_region ? profile->region_paths.items[place].parent
                          : profile->stacks.items[place].parent;
    }
    while (builder->pending.count) {
        place = builder->pending.items[--builder->pending.count];
        path = is_region ? child_of(builder, path, profile->region_paths.items[place].name)
                         : follow_location(builder, path, profile->stacks.items[place].location);
        map_set(&builder->places, place, path);
    }
    return path;
}

/* Valid until the next is asked for. */
static struct graph_row *row_at(struct builder *builder, uint32_t thread, uint32_t path)
{
    uint32_t row = NONE;

    while (path != NONE &&
           (row = map_find(&builder->row_of_path, map_pair(thread, path))) == NONE) {
        VEC_PUSH(&builder->pending, path);
        path = builder->paths.items[path].parent;
    }
    row = row == NONE ? thread : row;
    while (builder->pending.count) {
        path = builder->pending.items[--builder->pending.count];
        VEC_PUSH(&builder->rows, (struct graph_row){.name = builder->paths.items[path].name,
                                                    .thread = thread,
                                                    .parent = row});
        row = (uint32_t)builder->rows.count - 1;
        map_set(&builder->row_of_path, map_pair(thread, path), row);
    }
    return &builder->rows.items[row];
}

static struct graph_row *row_of(struct builder *builder, uint32_t thread, uint32_t place,
                                bool is_region)
{
    return row_at(builder, thread, path_of(builder, place, is_region));
}

static void add_regions(struct builder *builder)
{
    const struct profile *profile = builder->profile;

    VEC_EACH(timer, &profile->region_timers) {
        struct graph_row *row = row_of(builder, timer->thread, timer->path, true);
        double ended = (double)timer->ended_calls, deviation = seconds(timer->deviation_ns);

        add_row(row, &(struct graph_row){
                         .count = timer->calls,
                         .sum = seconds(timer->total_ns),
                         .laps = {timer->ended_calls, seconds(timer->ended_ns) / fmax(ended, 1),
                                  seconds(timer->least_ns), seconds(timer->greatest_ns),
                                  ended * deviation * deviation}});
        row->self += seconds(timer->self_ns);
        if (row->parent == timer->thread)
            builder->rows.items[row->parent].self -= seconds(timer->total_ns);
    }
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        struct graph_row *root = &builder->rows.items[i];
        double life = seconds(thread->end_ns - thread->start_ns);

        add_row(root,
                &(struct graph_row){.count = 1, .sum = life, .laps = {1, life, life, life, 0}});
        root->self = fmax(root->self + life, 0);
    }
}

static void add_time(struct graph_row *row, uint64_t ns, bool is_lap)
{
    double time = seconds(ns);

    add_row(row, &(struct graph_row){
                     .count = is_lap, .sum = time, .laps = {is_lap, time, time, time, 0}});
    row->self += time;
}

static void add_named_time(struct builder *builder, uint32_t thread, const char *name, uint64_t ns)
{
    if (ns)
        add_time(row_at(builder, thread, child_of(builder, NONE, name)), ns, false);
}

static void add_waits(struct builder *builder)
{
    VEC_EACH(wait, &builder->profile->waits) {
        if (wait->stack == NONE)
            add_named_time(builder, wait->thread, "[blocked elsewhere]", wait->blocked_ns);
        else if (wait->blocked_ns)
            add_time(row_of(builder, wait->thread, wait->stack, false), wait->blocked_ns, false);
    }
    VEC_EACH(time, &builder->profile->thread_times)
        add_named_time(builder, time->thread, "[waiting for a CPU]", time->queued_ns);
}

static bool is_pause(const struct profile *profile, const struct sample *sample)
{
    uint32_t function = profile_holder(profile, profile->stacks.items[sample->stack].location);

    return profile->functions.items[function].kind == FUNCTION_REMAINDER &&
           strcmp(profile->functions.items[function].name, FUNCTION_PAUSED) == 0;
}

bool profile_has_pauses(const struct profile *profile)
{
    VEC_EACH(sample, &profile->samples)
        if (is_pause(profile, sample))
            return true;
    return false;
}

static void add_samples(struct builder *builder, bool with_waits)
{
    VEC_EACH(sample, &builder->profile->samples)
        if (sample->thread != NONE && !is_pause(builder->profile, sample))
            add_time(row_of(builder, sample->thread, sample->stack, false), sample->weight_ns,
                     !(sample->flags & SAMPLE_DERIVED));
    if (with_waits)
        add_waits(builder);
    for (size_t i = builder->rows.count; i-- > builder->profile->threads.count;)
        add_row(&builder->rows.items[builder->rows.items[i].parent], &builder->rows.items[i]);
}

static void free_builder(struct builder *builder)
{
    VEC_FREE(&builder->rows);
    VEC_FREE(&builder->pending);
    bytes_map_free(&builder->names);
    map_free(&builder->children);
    map_free(&builder->places);
    map_free(&builder->row_of_path);
    VEC_FREE(&builder->paths);
}

static bool is_recursive(const struct builder *builder, const struct graph_row *row)
{
    for (uint32_t outer = row->parent; outer >= builder->profile->threads.count;
         outer = builder->rows.items[outer].parent)
        if (strcmp(builder->rows.items[outer].name, row->name) == 0)
            return true;
    return false;
}

/* Gives each name one row in its thread. Time inside the same name is counted once. */
static void flatten(struct builder *tree, enum graph_metric metric)
{
    struct builder flat = {.profile = tree->profile};

    VEC_RESERVE(&flat.rows, tree->rows.count);
    VEC_EACH(row, &tree->rows) {
        if (row->parent == NONE) {
            VEC_PUSH(&flat.rows, *row);
            continue;
        }
        struct graph_row *sum = row_at(&flat, row->thread, child_of(&flat, NONE, row->name));
        if (!is_recursive(tree, row))
            add_row(sum, row);
        else if (metric == GRAPH_REGIONS)
            add_row(sum, &(struct graph_row){.count = row->count, .laps = row->laps});
        sum->self += row->self;
    }
    free_builder(tree);
    *tree = flat;
}

static void turn_to_shares(struct builder *builder)
{
    for (size_t i = builder->rows.count; i-- > builder->profile->threads.count;) {
        struct graph_row *row = &builder->rows.items[i];
        double whole = builder->rows.items[row->thread].sum, scale = whole > 0 ? 100 / whole : 0;

        row->sum *= scale;
        row->self *= scale;
        row->laps = (struct laps){1, row->sum, row->sum, row->sum, 0};
    }
}

struct sibling {
    uint32_t parent, row;
    double weight;
};

static int by_parent_and_weight(const void *left, const void *right)
{
    const struct sibling *a = left, *b = right;

    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    return a->weight != b->weight ? COMPARE(a->weight, b->weight) : COMPARE(b->row, a->row);
}

/* Children are stacked lightest first, so the heaviest comes off first. */
static void list_rows(struct builder *builder, struct graph *graph, bool is_flat)
{
    size_t count = builder->rows.count;
    struct sibling *order = alloc_array(count, sizeof *order);
    uint32_t *first = alloc_array(count, sizeof *first);
    bool shows_roots = graph->metric == GRAPH_REGIONS;

    for (uint32_t i = 0; i < count; i++) {
        const struct graph_row *row = &builder->rows.items[i];
        order[i] = (struct sibling){row->parent, i, is_flat ? row->self : row->sum};
    }
    qsort(order, count, sizeof *order, by_parent_and_weight);
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        if (order[i].parent != NONE)
            first[order[i].parent] = i;
        if (i < builder->profile->threads.count)
            VEC_PUSH(&builder->pending, i);
    }
    VEC_RESERVE(&graph->rows, count);
    while (builder->pending.count) {
        uint32_t index = builder->pending.items[--builder->pending.count];
        struct graph_row row = builder->rows.items[index];
        bool is_shown = shows_roots || row.parent != NONE;

        if (is_shown)
            VEC_PUSH(&graph->rows, row);
        for (uint32_t i = first[index]; i < count && order[i].parent == index; i++) {
            builder->rows.items[order[i].row].depth = row.depth + (is_shown && !is_flat);
            VEC_PUSH(&builder->pending, order[i].row);
        }
    }
    free(order);
    free(first);
}

struct graph graph_build(const struct profile *profile, enum graph_metric metric, bool is_flat,
                         bool with_waits)
{
    struct builder builder = {.profile = profile};
    struct graph graph = {.metric = metric};

    if (!profile->threads.count)
        return graph;
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        const struct process *process = &profile->processes.items[thread->process];
        const char *name = thread->tid == process->pid ? process->name : "start_thread";

        VEC_PUSH(&builder.rows, (struct graph_row){.name = name, .thread = i, .parent = NONE});
    }
    if (metric == GRAPH_REGIONS)
        add_regions(&builder);
    else
        add_samples(&builder, with_waits && metric == GRAPH_SAMPLED_WALL);
    is_flat |= metric == GRAPH_SHARE;
    if (is_flat)
        flatten(&builder, metric);
    if (metric == GRAPH_SHARE)
        turn_to_shares(&builder);
    list_rows(&builder, &graph, is_flat);
    free_builder(&builder);
    return graph;
}
