/* The short way to begin and end a region: the expected child, or the current region. */
#include "runtime/regions/general.h"
#include "runtime/regions/process.h"
#include "runtime/regions/ticks_x86_64.h"

#include <errno.h>
#include <sonde.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))

static const struct region_rules native_rules = {
    .longest_name = REGION_NAME_MOST, .deepest = UINT32_MAX, .deepest_timed = UINT32_MAX};

/* The caller's tree if the short way is open, else NULL. */
INLINE struct tree *regular_tree(void)
{
    struct tree *tree = own_tree;
    uint32_t way = atomic_load_explicit(&process.short_way, memory_order_relaxed);

    return LIKELY(tree && tree->generation == way && !tree->irregular) ? tree : NULL;
}

INLINE bool has_name(const struct region *node, const char *name)
{
    return node && name && libc_strcmp(node->name, name) == 0;
}

INLINE bool has_counted_name(const struct region *node, const char *name, size_t length)
{
    return node && node->length == length && libc_memcmp(node->name, name, length) == 0;
}

INLINE struct region *begin_expected(struct tree *tree)
{
    struct region *node = tree->current->expected;

    tree_enter(tree, node);
    PUT(node->raw.start, counter_read());
    return node;
}

INLINE void end_current(struct tree *tree)
{
    struct region *node = tree->current;

    node_close(node, counter_read());
    tree->current = node->links.parent;
}

static size_t length_of(const char *name)
{
    return name ? libc_strlen(name) : 0;
}

INLINE enum region_status begin_named(const char *name, const struct region_rules *rules)
{
    struct tree *tree = regular_tree();

    if (!LIKELY(tree && has_name(tree->current->expected, name)))
        return general_begin(name, length_of(name), rules);
    begin_expected(tree);
    return REGION_OK;
}

INLINE enum region_status end_named(const char *name, const struct region_rules *rules)
{
    struct tree *tree = regular_tree();

    if (!LIKELY(tree && tree->current->links.parent && has_name(tree->current, name)))
        return general_end(name, length_of(name), rules);
    end_current(tree);
    return REGION_OK;
}

enum region_status region_begin(const char *name, const struct region_rules *rules)
{
    return begin_named(name, rules);
}

enum region_status region_end(const char *name, const struct region_rules *rules)
{
    return end_named(name, rules);
}

enum region_status region_begin_counted(const char *name, size_t length,
                                        const struct region_rules *rules)
{
    struct tree *tree = regular_tree();

    if (!LIKELY(tree && has_counted_name(tree->current->expected, name, length)))
        return general_begin(name, length, rules);
    begin_expected(tree);
    return REGION_OK;
}

enum region_status region_end_counted(const char *name, size_t length,
                                      const struct region_rules *rules)
{
    struct tree *tree = regular_tree();

    if (!LIKELY(tree && length && has_counted_name(tree->current, name, length)))
        return general_end(name, length, rules);
    end_current(tree);
    return REGION_OK;
}

INLINE int as_errno(enum region_status status)
{
    static const int codes[] = {
        [REGION_CROSSED] = EILSEQ,  [REGION_NOT_OPEN] = ENOENT,
        [REGION_NO_NAME] = EINVAL,  [REGION_NAME_TOO_LONG] = ENAMETOOLONG,
        [REGION_TOO_DEEP] = ENOMEM, [REGION_NO_MEMORY] = ENOMEM,
    };

    return LIKELY(status == REGION_OK) ? 0 : -codes[status];
}

PUBLIC int sonde_begin(const char *name)
{
    return as_errno(begin_named(name, &native_rules));
}

PUBLIC int sonde_end(const char *name)
{
    return as_errno(end_named(name, &native_rules));
}

/* The scope is its node, so its end compares no names, and the name's buffer may change. */
PUBLIC void *sonde_scope_begin(const char *name)
{
    struct tree *tree = regular_tree();

    if (LIKELY(tree && has_name(tree->current->expected, name)))
        return begin_expected(tree);
    if (general_begin(name, length_of(name), &native_rules) != REGION_OK)
        return NULL;
    return own_tree->skipped_count ? own_tree->shared.root : own_tree->current;
}

PUBLIC void sonde_scope_end(void *scope)
{
    struct tree *tree = regular_tree();
    const struct region *node = scope;

    if (LIKELY(tree && node == tree->current && node->length))
        end_current(tree);
    else if (node) /* the root stands for a call that was passed over */
        general_end(node->length ? node->name : "-", node->length ? node->length : 1,
                    &native_rules);
}
