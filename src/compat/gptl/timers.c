#include "compat/gptl/timers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A node, as it was when the trees were read. */
struct path {
    const struct region *node;
    const char *name, *parent_name; /* the second is NULL at the top level */
    uint64_t first_start;
};

static bool has_timed_calls(const struct gptl_totals *totals)
{
    return totals->calls > totals->recursive_calls;
}

void gptl_totals_add(struct gptl_totals *sum, const struct gptl_totals *part)
{
    if (has_timed_calls(part) && (!has_timed_calls(sum) || part->least < sum->least))
        sum->least = part->least;
    if (part->greatest > sum->greatest)
        sum->greatest = part->greatest;
    if (part->latest_end > sum->latest_end) {
        sum->latest_end = part->latest_end;
        sum->latest_ticks = part->latest_ticks;
    }
    sum->calls += part->calls;
    sum->recursive_calls += part->recursive_calls;
    sum->ticks += part->ticks;
    sum->is_running |= part->is_running;
    sum->was_left_running |= part->was_left_running;
    for (int i = 0; i < GPTL_METERED_MOST; i++)
        sum->metered[i] += part->metered[i];
}

static bool is_inside_namesake(const struct region *node)
{
    const struct region_links *links = region_links(node);

    for (const struct region_links *outer = region_links(links->parent); outer->parent;
         outer = region_links(outer->parent))
        if (strcmp(outer->name, links->name) == 0)
            return true;
    return false;
}

static void add_node(struct gptl_totals *sum, const struct region *node)
{
    struct region_figures figures = region_figures(node);
    struct gptl_totals part = {
        .calls = figures.totals.calls + figures.totals.folded_calls,
        .is_running = figures.is_open,
        .was_left_running = figures.totals.unended_calls > 0,
    };

    /* sonde.h does not fold recursion, and its inner calls' time is in the outer ones' already.
     * That of GPTLstartstop_val lies outside them. */
    if (figures.totals.outside_ticks < figures.totals.ticks && is_inside_namesake(node)) {
        part.recursive_calls = part.calls;
    } else {
        part.recursive_calls = figures.totals.folded_calls;
        part.ticks = figures.totals.ticks;
        part.least = figures.totals.least;
        part.greatest = figures.totals.greatest;
        part.latest_ticks = figures.latest_ticks;
        part.latest_end = figures.latest_end;
        gptl_meters_gather(node, part.metered);
    }
    gptl_totals_add(sum, &part);
}

/* Visits the nodes of every thread that has one index. Starts zeroed, but for the index. */
struct walk {
    int index;
    const struct region_tree *tree;
    const struct region *node;
    bool has_crossed;
};

static bool walk_on(struct walk *walk)
{
    while (!walk->node || !(walk->node = region_next(walk->node))) {
        walk->tree = walk->tree ? walk->tree->next : region_trees();
        if (!walk->tree)
            return false;
        if (walk->tree->label == walk->index) {
            walk->node = walk->tree->root;
            walk->has_crossed |= walk->tree->has_crossed;
        }
    }
    return true;
}

bool gptl_totals_of(const char *name, int index, struct gptl_totals *totals)
{
    bool is_found = false;

    *totals = (struct gptl_totals){0};
    for (struct walk walk = {.index = index}; walk_on(&walk);) {
        if (strcmp(region_links(walk.node)->name, name) == 0 &&
            region_figures(walk.node).first_start) {
            add_node(totals, walk.node);
            is_found = true;
        }
    }
    return is_found;
}

static int order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int path_by_name(const void *left, const void *right)
{
    const struct path *a = left, *b = right;
    int by_name = strcmp(a->name, b->name);

    return by_name ? by_name : order(a->first_start, b->first_start);
}

static int timer_by_first_use(const void *left, const void *right)
{
    const struct gptl_timer *a = left, *b = right;

    return order(a->first_start, b->first_start);
}

static int timer_by_name(const void *left, const void *right)
{
    const struct gptl_timer *const *a = left, *const *b = right;

    return strcmp((*a)->name, (*b)->name);
}

static int link_by_ends(const void *left, const void *right)
{
    const struct gptl_link *a = left, *b = right;

    return a->child != b->child     ? order(a->child, b->child)
           : a->parent != b->parent ? order(a->parent, b->parent)
                                    : order(a->first_start, b->first_start);
}

static int link_by_first_use(const void *left, const void *right)
{
    const struct gptl_link *a = left, *b = right;

    return a->child != b->child ? order(a->child, b->child) : order(a->first_start, b->first_start);
}

/* Running threads may add nodes after they were counted; those are left for next time. */
static struct path *read_paths(struct gptl_thread *thread, int index)
{
    struct walk walk = {.index = index};
    size_t most = 0;

    while (walk_on(&walk))
        most++;
    thread->has_crossed = walk.has_crossed;

    struct path *paths = calloc(most + 1, sizeof *paths);
    for (walk = (struct walk){.index = index};
         paths && thread->path_count < most && walk_on(&walk);) {
        const struct region_links *links = region_links(walk.node);
        struct path path = {walk.node, links->name,
                            links->depth > 1 ? region_links(links->parent)->name : NULL,
                            region_figures(walk.node).first_start};
        if (path.first_start)
            paths[thread->path_count++] = path;
    }
    return paths;
}

static bool starts_name(const struct path *paths, size_t i)
{
    return i == 0 || strcmp(paths[i].name, paths[i - 1].name) != 0;
}

static bool make_timers(struct gptl_thread *thread, struct path *paths)
{
    size_t count = 0;

    qsort(paths, thread->path_count, sizeof *paths, path_by_name);
    for (size_t i = 0; i < thread->path_count; i++)
        count += starts_name(paths, i);
    thread->timers = calloc(count + 1, sizeof *thread->timers);
    thread->by_name = calloc(count + 1, sizeof(struct gptl_timer *));
    if (!thread->timers || !thread->by_name)
        return false;
    for (size_t i = 0; i < thread->path_count; i++) {
        if (starts_name(paths, i))
            thread->timers[thread->timer_count++] =
                (struct gptl_timer){.name = paths[i].name, .first_start = paths[i].first_start};
        add_node(&thread->timers[thread->timer_count - 1].totals, paths[i].node);
    }
    qsort(thread->timers, count, sizeof *thread->timers, timer_by_first_use);
    for (size_t i = 0; i < count; i++)
        thread->by_name[i] = &thread->timers[i];
    qsort(thread->by_name, count, sizeof(struct gptl_timer *), timer_by_name);
    return true;
}

static size_t place_of(const struct gptl_thread *thread, const char *name)
{
    const struct gptl_timer *timer = name ? gptl_thread_find(thread, name) : NULL;

    return timer ? (size_t)(timer - thread->timers) : thread->timer_count;
}

static bool make_links(struct gptl_thread *thread, const struct path *paths)
{
    struct gptl_link *links = thread->links = calloc(thread->path_count + 1, sizeof *links);
    size_t count = 0;

    if (!links)
        return false;
    for (size_t i = 0; i < thread->path_count; i++) {
        struct region_figures figures = region_figures(paths[i].node);
        links[count] = (struct gptl_link){
            place_of(thread, paths[i].parent_name), place_of(thread, paths[i].name),
            figures.totals.calls + figures.totals.unended_calls + figures.is_open,
            paths[i].first_start};
        count += links[count].parent != links[count].child;
    }
    qsort(links, count, sizeof *links, link_by_ends);
    for (size_t i = 0; i < count; i++) {
        struct gptl_link *last = thread->link_count ? &links[thread->link_count - 1] : NULL;
        if (last && last->child == links[i].child && last->parent == links[i].parent) {
            last->calls += links[i].calls;
        } else {
            thread->timers[links[i].child].parent_count++;
            links[thread->link_count++] = links[i];
        }
    }
    qsort(links, thread->link_count, sizeof *links, link_by_first_use);
    return true;
}

bool gptl_thread_read(struct gptl_thread *thread, int index)
{
    int saved_errno = errno;

    *thread = (struct gptl_thread){0};
    struct path *paths = read_paths(thread, index);
    bool is_read = paths && make_timers(thread, paths) && make_links(thread, paths);
    free(paths);
    errno = saved_errno;
    return is_read;
}

void gptl_thread_free(struct gptl_thread *thread)
{
    free(thread->timers);
    free(thread->by_name);
    free(thread->links);
}

static int name_against_timer(const void *name, const void *timer)
{
    return strcmp(name, (*(const struct gptl_timer *const *)timer)->name);
}

struct gptl_timer *gptl_thread_find(const struct gptl_thread *thread, const char *name)
{
    struct gptl_timer **found = bsearch(name, thread->by_name, thread->timer_count,
                                        sizeof(struct gptl_timer *), name_against_timer);

    return found ? *found : NULL;
}
