#include "runtime/regions/node.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/thread.h"
#include "runtime/regions/lookup.h"

#include <string.h>

enum { CACHE_LINE = 64, SLAB_BYTES = 256 * 1024, STRETCH_MOST = 128 * 1024, FIRST_SLOTS = 16 };

struct slab {
    _Atomic size_t used;
};

static size_t in_whole_lines(size_t size)
{
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

void *lasting_memory(size_t size)
{
    static struct slab *_Atomic slab;

    size = in_whole_lines(size);
    if (size > SLAB_BYTES / 4)
        return map_pages(size);
    for (;;) {
        struct slab *seen = slab;
        size_t at = seen ? CACHE_LINE + atomic_fetch_add(&seen->used, size) : SLAB_BYTES;
        if (at + size <= SLAB_BYTES)
            return (char *)seen + at;
        struct slab *fresh = map_pages(SLAB_BYTES);
        if (!fresh)
            return NULL;
        if (!atomic_compare_exchange_strong(&slab, &seen, fresh))
            SYSCALL(munmap, fresh, SLAB_BYTES);
    }
}

/* A CPU prefetches the lines after those it uses, and so would take another thread's nodes from
 * under it. Each tree therefore takes stretches of its own, about as long as all that it has. */
void *tree_memory(struct tree *tree, size_t size)
{
    size_t stretch = tree->node_count * in_whole_lines(sizeof(struct region));

    size = in_whole_lines(size);
    if (size > tree->spare_bytes) {
        stretch = stretch < STRETCH_MOST ? stretch : STRETCH_MOST;
        char *fresh = stretch > size ? lasting_memory(stretch) : NULL;
        if (!fresh)
            return lasting_memory(size);
        tree->spare = fresh;
        tree->spare_bytes = stretch;
    }
    tree->spare += size;
    tree->spare_bytes -= size;
    return tree->spare - size;
}

static bool grow_slots(struct tree *tree)
{
    struct region **old = tree->slots;
    uint32_t old_count = tree->slot_count, count = old_count ? 2 * old_count : FIRST_SLOTS;
    struct region **slots = lasting_memory(count * sizeof(struct region *));

    if (!slots)
        return false;
    tree->slots = slots;
    tree->slot_count = count;
    for (uint32_t i = 0; i < old_count; i++)
        if (old[i])
            *slot_for(tree, old[i]->links.parent,
                      &(struct name){old[i]->name, old[i]->length, old[i]->hash}) = old[i];
    return true;
}

static void fill_node(struct region *node, struct region *parent, const struct name *name)
{
    node->raw.number = parent ? atomic_fetch_add(&process.region_count, 1) + 1 : 0;
    node->raw.parent = parent ? parent->raw.number : 0;
    node->raw.name_offset = offsetof(struct region, name);
    node->raw.totals = node->raw.earlier = RAW_NO_TOTALS;
    node->links.name = node->name;
    node->links.parent = parent;
    node->links.depth = parent ? parent->links.depth + 1 : 0;
    node->hash = name->hash;
    node->length = name->length;
    memcpy(node->name, name->text, name->length);
}

static struct region *make_node(struct tree *tree, struct region *parent, const struct name *name)
{
    size_t size = sizeof(struct region) + name->length + 1;
    struct thread *thread = parent ? recorded_thread() : NULL;
    struct region *node = NULL;

    if (thread && track_enter(&thread->call_track)) {
        if ((node = track_append(&thread->call_track, RAW_REGION, size, 0))) {
            fill_node(node, parent, name);
            lane_commit(&thread->call_track.lane);
        }
        track_leave(&thread->call_track);
    }
    if (!node && (node = tree_memory(tree, size)))
        fill_node(node, parent, name);
    return node;
}

struct region *tree_child(struct tree *tree, struct region *parent, const struct name *name)
{
    struct region *node = *slot_for(tree, parent, name);

    if (node)
        return node;
    if ((4 * (uint64_t)tree->node_count >= tree->slot_count && !grow_slots(tree)) ||
        !(node = make_node(tree, parent, name)))
        return NULL;
    *slot_for(tree, parent, name) = node;
    tree->node_count++;
    if (!parent->links.parent)
        parent = tree->shared.root;
    if (parent->last_child)
        parent->last_child->links.next_sibling = node;
    else
        parent->links.first_child = node;
    return parent->last_child = node;
}

struct region *tree_foster_root(struct tree *tree, uint32_t number)
{
    struct region *root = tree->foster_roots;

    while (root && root->raw.number != number)
        root = root->next_foster_root;
    if (!root && (root = make_node(tree, NULL, &(struct name){"", 0, 0}))) {
        root->raw.number = number;
        root->next_foster_root = tree->foster_roots;
        tree->foster_roots = root;
    }
    return root;
}

/* A thread that sonde did not see start joins the recording here. */
static void join_recording(void)
{
    struct thread *thread = is_recording() && !thread_current ? thread_take() : NULL;

    if (thread) {
        thread->cpu_base_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
        recording.begin_thread(thread);
    }
}

struct tree *tree_make(void)
{
    struct tree *tree = lasting_memory(sizeof *tree);

    if (!tree || !grow_slots(tree) ||
        !(tree->current = make_node(tree, NULL, &(struct name){"", 0, 0})))
        return NULL;
    join_recording();
    tree->shared.root = tree->current;
    tree->shared.tid = (int)SYSCALL(gettid);
    tree->shared.label = -1;
    return tree;
}

void node_abandon(struct region *node, uint64_t until)
{
    struct raw_totals *totals = &node->raw.totals;
    uint64_t ticks = ticks_between(node->raw.start, until);

    if (regions_are_traced)
        trace_region(node->raw.number, node->raw.start, until,
                     node->raw.cut ? RAW_TRACE_CUT : RAW_TRACE_UNENDED);
    PUT(node->raw.start, 0);
    PUT(node->raw.cut, 0);
    PUT(totals->unended_calls, totals->unended_calls + 1);
    PUT(totals->unended_ticks, totals->unended_ticks + ticks);
}
