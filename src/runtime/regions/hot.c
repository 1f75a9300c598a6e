/* The short way to begin and end a region: a child that has begun before, or the current region. */
#include "runtime/core/ticks_x86_64.h"
#include "runtime/regions/general.h"
#include "runtime/regions/lookup.h"
#include "runtime/regions/native.h"

#include <sonde.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))

/* After this many, guessing pauses until a guess would have been right. */
enum { WRONG_GUESSES_MOST = 8 };
enum { SHORT_NAME_MOST = 32 };

/* The caller's tree if the short way is open, else NULL. */
INLINE struct tree *regular_tree(void)
{
    struct tree *tree = own_tree;
    uint32_t way = atomic_load_explicit(&process.short_way, memory_order_relaxed);

    return LIKELY(tree && tree->generation == way && !tree->irregular) ? tree : NULL;
}

INLINE bool has_name(const struct region *node, const char *name)
{
    return LIKELY(node) && LIKELY(name) && LIKELY(libc_strcmp(node->name, name) == 0);
}

INLINE uint32_t four_bytes(const char *text)
{
    uint32_t word;

    __builtin_memcpy(&word, text, sizeof word);
    return word;
}

/* For a short name, a call of libc would take longer than all else. The last step overlaps. */
INLINE bool same_bytes(const char *left, const char *right, size_t length)
{
    if (!LIKELY(length <= SHORT_NAME_MOST))
        return libc_memcmp(left, right, length) == 0;
    if (!LIKELY(length >= 4))
        return !length || (left[0] == right[0] && left[length / 2] == right[length / 2] &&
                           left[length - 1] == right[length - 1]);
    uint32_t difference = four_bytes(left + length - 4) ^ four_bytes(right + length - 4);
    for (size_t at = 0; at + 4 < length; at += 4)
        difference |= four_bytes(left + at) ^ four_bytes(right + at);
    return !difference;
}

INLINE bool has_counted_name(const struct region *node, const char *name, size_t length)
{
    return LIKELY(node) && LIKELY(node->length == length) &&
           LIKELY(same_bytes(node->name, name, length));
}

/* The child that is guessed to begin next, or NULL. */
INLINE struct region *guess(const struct tree *tree)
{
    struct region *node = tree ? tree->current->expected : NULL;

    return LIKELY(node && !(tree->detached_names & name_bit(node))) ? node : NULL;
}

INLINE struct region *begin_child(struct tree *tree, struct region *node)
{
    tree_enter(tree, node);
    PUT(node->raw.start, counter_read());
    return node;
}

/* Begins a region that was not the guess, and learns from it. */
static enum region_status begin_unexpected(const char *text, size_t length,
                                           const struct region_rules *rules)
{
    struct tree *tree = regular_tree();

    if (!LIKELY(tree && length <= rules->longest_name))
        return general_begin(text, length, rules);
    struct name name = name_of(text, length);
    struct region *parent = tree->current, *before = parent->latest_child;
    struct region *node = *slot_for(tree, parent, &name);
    if (!LIKELY(node && node->successor && before && !(tree->detached_names & name_bit(node))))
        return general_begin(text, length, rules);

    parent->wrong_guesses = before->successor == node ? 0 : parent->wrong_guesses + 1;
    before->successor = node;
    begin_child(tree, node);
    if (parent->wrong_guesses > WRONG_GUESSES_MOST)
        parent->expected = NULL;
    return REGION_OK;
}

/* An end reads the clock before it checks anything else. On some CPUs the reading waits for all
 * earlier work, so this lets the checks overlap with the sums and with what the program does next.
 */
INLINE uint64_t end_time(void)
{
    return LIKELY(atomic_load_explicit(&process.short_way, memory_order_relaxed)) ? counter_read()
                                                                                  : 0;
}

INLINE void end_current(struct tree *tree, uint64_t now)
{
    struct region *node = tree->current;

    node_close(node, now);
    tree->current = node->links.parent;
}

static size_t length_of(const char *name)
{
    return name ? libc_strlen(name) : 0;
}

INLINE enum region_status begin_named(const char *name, const struct region_rules *rules)
{
    struct tree *tree = regular_tree();
    struct region *node = guess(tree);

    if (!LIKELY(has_name(node, name)))
        return begin_unexpected(name, length_of(name), rules);
    begin_child(tree, node);
    return REGION_OK;
}

INLINE enum region_status end_named(const char *name, const struct region_rules *rules)
{
    uint64_t now = end_time();
    struct tree *tree = now ? regular_tree() : NULL;

    if (!LIKELY(tree && tree->current->links.parent && has_name(tree->current, name)))
        return general_end(name, length_of(name), rules);
    end_current(tree, now);
    return REGION_OK;
}

INLINE int answer(enum region_status status, const char *name, bool is_end,
                  const struct region_rules *rules)
{
    return LIKELY(status == REGION_OK) || !rules->answer ? (int)status
                                                         : rules->answer(status, name, is_end);
}

int region_begin(const char *name, const struct region_rules *rules)
{
    return answer(begin_named(name, rules), name, false, rules);
}

int region_end(const char *name, const struct region_rules *rules)
{
    return answer(end_named(name, rules), name, true, rules);
}

enum region_status region_begin_counted(const char *name, size_t length,
                                        const struct region_rules *rules)
{
    struct tree *tree = regular_tree();
    struct region *node = guess(tree);

    if (!LIKELY(has_counted_name(node, name, length)))
        return begin_unexpected(name, length, rules);
    begin_child(tree, node);
    return REGION_OK;
}

enum region_status region_end_counted(const char *name, size_t length,
                                      const struct region_rules *rules)
{
    uint64_t now = end_time();
    struct tree *tree = now ? regular_tree() : NULL;

    if (!LIKELY(tree && length && has_counted_name(tree->current, name, length)))
        return general_end(name, length, rules);
    end_current(tree, now);
    return REGION_OK;
}

PUBLIC int sonde_begin(const char *name)
{
    return as_errno(begin_named(name, &native_rules));
}

PUBLIC int sonde_end(const char *name)
{
    return as_errno(end_named(name, &native_rules));
}

static void *begin_unexpected_scope(const char *name, size_t length)
{
    if (begin_unexpected(name, length, &native_rules) != REGION_OK)
        return NULL;
    return own_tree->skipped_count ? own_tree->shared.root : own_tree->current;
}

/* The scope is its node, so its end compares no names, and the name's buffer may change. */
PUBLIC void *sonde_scope_begin(const char *name)
{
    struct tree *tree = regular_tree();
    struct region *node = guess(tree);

    if (LIKELY(has_name(node, name)))
        return begin_child(tree, node);
    return begin_unexpected_scope(name, length_of(name));
}

PUBLIC void *sonde_scope_begin_counted(const char *name, size_t length)
{
    struct tree *tree = regular_tree();
    struct region *node = guess(tree);

    if (LIKELY(has_counted_name(node, name, length)))
        return begin_child(tree, node);
    return begin_unexpected_scope(name, length);
}

PUBLIC void sonde_scope_end(void *scope)
{
    uint64_t now = end_time();
    struct tree *tree = now ? regular_tree() : NULL;
    const struct region *node = scope;

    if (LIKELY(tree && node == tree->current && node->length))
        end_current(tree, now);
    else if (node && node->length)
        general_end_node(node, &native_rules);
    else if (node) /* the root stands for a call that was passed over */
        general_end("-", 1, &native_rules);
}
