/* Finds a node by its parent and name. Inline, since every wrong guess of the next region does. */
#ifndef SONDE_REGIONS_LOOKUP_H
#define SONDE_REGIONS_LOOKUP_H

#include "runtime/regions/process.h"

/* Eight bytes at a step; the last step overlaps the one before. */
static inline struct name name_of(const char *text, size_t length)
{
    const uint64_t odd = 0x9e3779b97f4a7c15ULL;
    uint64_t hash = length, word = 0;

    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
        __builtin_memcpy(&word, text + at, sizeof word);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 32;
    }
    if (length >= sizeof word)
        __builtin_memcpy(&word, text + length - sizeof word, sizeof word);
    for (size_t at = 0; length < sizeof word && at < length; at++)
        word = word << 8 | (unsigned char)text[at];
    hash = (hash ^ word) * odd;
    return (struct name){text, length, (uint32_t)(((hash ^ hash >> 32) * odd) >> 32)};
}

static inline bool node_is_named(const struct region *node, const struct name *name)
{
    return node->hash == name->hash && node->length == name->length &&
           libc_memcmp(node->name, name->text, name->length) == 0;
}

/* The slot that holds this child, or the empty one where it belongs. */
static inline struct region **slot_for(const struct tree *tree, const struct region *parent,
                                       const struct name *name)
{
    for (uint32_t at = name->hash + parent->raw.number * 0x9e3779b1U;; at++) {
        struct region **slot = &tree->slots[at & (tree->slot_count - 1)];
        if (!*slot || ((*slot)->links.parent == parent && node_is_named(*slot, name)))
            return slot;
    }
}

#endif
