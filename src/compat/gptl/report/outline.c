#include "compat/gptl/report/outline.h"

#include "compat/gptl/state.h"

#include <stdlib.h>

/* A full tree can grow exponentially. Past this many rows, a timer's children are listed once. */
enum { REPEATED_ROWS_MOST = 100000 };

#define NO_LINK SIZE_MAX

/* One for each timer, and a last one for the top level. */
struct place {
    size_t parent;     /* the only one, under the methods that choose */
    size_t first_link; /* to a child */
    bool is_on_path, was_listed;
};

struct outline {
    const struct gptl_thread *thread;
    struct place *places;
    size_t *next_link; /* from the same parent */
    bool is_full;
    size_t row_count;
    gptl_row_visitor *visit;
    void *context;
};

static bool lies_below(const struct outline *outline, size_t timer, size_t ancestor)
{
    while (timer != ancestor && timer != outline->thread->timer_count)
        timer = outline->places[timer].parent;
    return timer == ancestor;
}

static bool is_better(const struct gptl_link *later, const struct gptl_link *earlier)
{
    int method = gptl_option(GPTLprint_method);

    return method == GPTLlast_parent ||
           (method == GPTLmost_frequent && later->calls > earlier->calls);
}

/* A parent that would close a loop is passed over. */
static void choose_parents(struct outline *outline)
{
    const struct gptl_thread *thread = outline->thread;
    const struct gptl_link *best = NULL;

    for (size_t i = 0; i < thread->link_count; i++) {
        const struct gptl_link *link = &thread->links[i];
        if (lies_below(outline, link->parent, link->child))
            continue;
        if (!best || best->child != link->child || is_better(link, best)) {
            best = link;
            outline->places[link->child].parent = link->parent;
        }
    }
}

static void list(struct outline *outline, size_t timer, int level)
{
    struct place *place = &outline->places[timer];
    bool goes_on = !place->was_listed || outline->row_count < REPEATED_ROWS_MOST;

    outline->visit(outline->context, &outline->thread->timers[timer], level);
    outline->row_count++;
    place->was_listed = place->is_on_path = true;
    for (size_t i = place->first_link; goes_on && i != NO_LINK; i = outline->next_link[i]) {
        size_t child = outline->thread->links[i].child;
        if (outline->is_full ? !outline->places[child].is_on_path
                             : outline->places[child].parent == timer)
            list(outline, child, level + 1);
    }
    place->is_on_path = false;
}

static void list_all(struct outline *outline, bool is_flat)
{
    const struct gptl_thread *thread = outline->thread;
    size_t top = thread->timer_count;

    for (size_t timer = 0; timer <= top; timer++)
        outline->places[timer] = (struct place){.parent = top, .first_link = NO_LINK};
    for (size_t i = is_flat ? 0 : thread->link_count; i-- > 0;) {
        struct place *parent = &outline->places[thread->links[i].parent];
        outline->next_link[i] = parent->first_link;
        parent->first_link = i;
    }
    if (outline->is_full) {
        for (size_t i = outline->places[top].first_link; i != NO_LINK; i = outline->next_link[i])
            list(outline, thread->links[i].child, 0);
    } else if (!is_flat) {
        choose_parents(outline);
    }
    for (size_t timer = 0; timer < top; timer++)
        if (outline->places[timer].parent == top && !outline->places[timer].was_listed)
            list(outline, timer, 0);
}

bool gptl_outline(const struct gptl_thread *thread, bool is_flat, gptl_row_visitor *visit,
                  void *context)
{
    struct outline outline = {
        .thread = thread,
        .places = calloc(thread->timer_count + 1, sizeof(struct place)),
        .next_link = calloc(thread->link_count + 1, sizeof(size_t)),
        .is_full = gptl_option(GPTLprint_method) == GPTLfull_tree,
        .visit = visit,
        .context = context,
    };
    bool has_memory = outline.places && outline.next_link;

    if (has_memory)
        list_all(&outline, is_flat);
    free(outline.places);
    free(outline.next_link);
    return has_memory;
}
