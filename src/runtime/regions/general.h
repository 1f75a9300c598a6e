/* The long way to begin and end a region, which handles every case. */
#ifndef SONDE_REGIONS_GENERAL_H
#define SONDE_REGIONS_GENERAL_H

#include "runtime/regions/node.h"

enum region_status general_begin(const char *text, size_t length, const struct region_rules *rules);
enum region_status general_end(const char *text, size_t length, const struct region_rules *rules);
/* Ends this very node if it is open in the caller's tree, else the region of its name. */
enum region_status general_end_node(const struct region *node, const struct region_rules *rules);

/* Tells of the slip, if it is no name for a region. */
enum region_status general_check_name(const char *text, size_t length,
                                      const struct region_rules *rules);
/* The current region's child of that name, marked as used; NULL if there is no memory. */
struct region *general_child(struct tree *tree, const struct name *name,
                             const struct region_rules *rules);

/* Makes `outer` the current region, and detaches those that are open inside it. */
void tree_detach_below(struct tree *tree, struct region *outer, uint64_t now);
void tree_abandon_detached(struct tree *tree, uint32_t index);

static inline void tree_enter(struct tree *tree, struct region *node)
{
    tree->current->latest_child = node;
    tree->current->expected = node->successor;
    tree->current = node;
}

static inline uint64_t name_bit(const struct region *node)
{
    return 1ULL << (node->hash & 63);
}

static inline void tree_count_irregular(struct tree *tree)
{
    tree->irregular = tree->folded_count + tree->skipped_count;
}

#endif
