#include "runtime/regions/process.h"

#include "common/base/bulky.h"
#include "runtime/core/thread.h"
#include "runtime/core/ticks.h"
#include "runtime/regions/general.h"
#include "runtime/regions/left_open.h"
#include "runtime/regions/meters.h"
#include "runtime/regions/slips.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

BULKY struct process_regions process;
_Thread_local struct tree *own_tree;

static pthread_key_t exit_key;
static bool has_exit_key, is_wiped_by_kernel;
static _Thread_local int destructor_rounds;

static void abandon_open_regions(struct tree *tree)
{
    uint64_t now = region_ticks();

    left_open_give_up(tree, NULL, now);
    for (; tree->current->links.parent; tree->current = tree->current->links.parent) {
        slip_tell(RAW_SLIP_THREAD_END, tree->current->name, tree->current->length, tree->is_quiet);
        tree->current->folded_depth = 0;
        if (tree->current->raw.start)
            node_abandon(tree->current, now);
    }
    for (uint32_t i = 0; i < tree->detached_count; i++)
        if (tree->detached[i]->raw.start)
            node_abandon(tree->detached[i], tree->detached[i]->raw.cut);
    tree->detached_names = 0;
    tree->irregular = tree->detached_count = tree->folded_count = tree->skipped_count = 0;
}

const char *region_give_up_left_open(void)
{
    struct tree *tree = own_tree;

    if (!tree || tree->generation != process.generation ||
        !left_open_is_likely(tree, tree->current))
        return NULL;

    struct region *node = tree->current, *outer = node->links.parent;
    uint64_t now = region_ticks();

    while (outer->links.parent && libc_strcmp(outer->name, node->name) == 0)
        outer = outer->links.parent;
    slip_tell(RAW_SLIP_BEGUN_AGAIN, node->name, node->length, tree->is_quiet);
    left_open_give_up(tree, outer, now);
    tree_detach_below(tree, outer, now);
    return node->name;
}

/* For the recording, which reads the tree once the process has ended. */
__attribute__((destructor)) static void on_process_exit(void)
{
    if (is_recording() && own_tree) {
        own_tree->is_quiet = true;
        region_give_up_left_open();
    }
}

/* Waits a round, since the program's own destructors may end regions. */
static void on_thread_exit(void *value)
{
    struct tree *tree = value;

    if (tree != own_tree || tree->generation != process.generation)
        return;
    if (++destructor_rounds == 1) {
        pthread_setspecific(exit_key, tree);
        return;
    }
    abandon_open_regions(tree);
    tree->shared.has_ended = true;
}

static void on_fork(void)
{
    if (!is_wiped_by_kernel)
        memset(&process, 0, sizeof process);
    if (own_tree)
        tree_of_caller();
}

void process_choose_way(void)
{
    bool is_open = process.is_ready && region_clock_is_tsc() && !meters_are_on();

    process.short_way = is_open ? process.generation : 0;
}

static void set_up(void)
{
    static uint32_t generations;
    int saved_errno = errno;

    if (generations == 0) {
        is_wiped_by_kernel = SYSCALL(madvise, &process, sizeof process, MADV_WIPEONFORK) == 0;
        has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
        pthread_atfork(NULL, NULL, on_fork);
        ticks_init();
    }
    process.generation = ++generations;
    if (is_recording())
        ticks_calibrate();
    process.is_ready = true;
    process_choose_way();
    errno = saved_errno;
}

/* The child of a fork is inside the same regions as its parent, from now on and with no totals. */
static void reopen_path(struct tree *tree, const struct tree *inherited)
{
    uint32_t depth = inherited->current->links.depth;
    const struct region **path = depth ? map_pages(depth * sizeof(struct region *)) : NULL;

    tree->shared.label = inherited->shared.label;
    tree->is_quiet = inherited->is_quiet;
    if (!path)
        return;
    for (const struct region *old = inherited->current; old->links.parent; old = old->links.parent)
        path[old->links.depth - 1] = old;
    for (uint32_t i = 0; i < depth; i++) {
        struct region *node = tree_child(
            tree, tree->current, &(struct name){path[i]->name, path[i]->length, path[i]->hash});
        if (!node)
            break;
        tree->folded_count += node->folded_depth =
            inherited->folded_count ? path[i]->folded_depth : 0;
        node->first_start = node->raw.start = region_ticks();
        tree->current = node;
    }
    tree->skipped_count = inherited->skipped_count;
    tree->irregular = tree->folded_count + tree->skipped_count;
    SYSCALL(munmap, path, depth * sizeof(struct region *));
}

static struct tree *start_tree(void)
{
    const struct tree *inherited = own_tree;
    struct tree *tree = tree_make();

    if (!tree)
        return NULL;
    own_tree = tree;
    tree->generation = process.generation;
    if (inherited)
        reopen_path(tree, inherited);
    regions_follow_team();
    tree->shared.next = process.trees;
    while (!atomic_compare_exchange_weak(&process.trees, &tree->shared.next, &tree->shared))
        continue;
    int saved_errno = errno;
    if (has_exit_key)
        pthread_setspecific(exit_key, tree);
    errno = saved_errno;
    return tree;
}

struct tree *tree_of_caller(void)
{
    run_once(&process.once, set_up);
    return own_tree && own_tree->generation == process.generation ? own_tree : start_tree();
}

struct region_tree *region_trees(void)
{
    return process.trees;
}

struct region_tree *region_own_tree(void)
{
    struct tree *tree = own_tree ? tree_of_caller() : NULL;

    return tree ? &tree->shared : NULL;
}

static uint32_t adoptive_region(void)
{
    const struct thread *thread = recorded_thread();

    return thread ? thread->openmp.adoptive_region : 0;
}

void regions_follow_team(void)
{
    struct tree *tree = own_tree;
    uint32_t number = adoptive_region();

    if (!tree || tree->generation != process.generation || tree->current->links.parent ||
        tree->current->raw.number == number)
        return;
    struct region *root = number ? tree_foster_root(tree, number) : NULL;
    tree->current = root ? root : tree->shared.root;
}

uint32_t region_current_number(void)
{
    const struct tree *tree = own_tree;

    return tree && tree->generation == process.generation ? tree->current->raw.number
                                                          : adoptive_region();
}
