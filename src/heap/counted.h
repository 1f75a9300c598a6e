/* What the stand-ins for an allocator's calls are written in. */
#ifndef SONDE_HEAP_COUNTED_H
#define SONDE_HEAP_COUNTED_H

#include "heap/blocks.h"
#include "runtime/core/heap_call.h"

#include <errno.h>

/* Whether the call is the outermost, and so the one to count. */
static inline bool enter(void)
{
    bool is_outermost = !heap_call.is_inside;

    heap_call.is_inside = true;
    return is_outermost;
}

void count_new_block(void *block, size_t size, const struct call_site *site);

static inline __attribute__((always_inline)) void *leave(bool is_outermost, void *block,
                                                         size_t size, struct call_site site)
{
    if (is_outermost) {
        if (block)
            count_new_block(block, size, &site);
        heap_call.is_inside = false;
    }
    return block;
}

/* Call before the allocator gets the block back. */
static inline void count_free(void *block)
{
    if (block && enter()) {
        blocks_count_free(blocks_detach(block));
        heap_call.is_inside = false;
    }
}

/* A resize that gives NULL has failed and kept the block, unless it was to size 0. */
static inline void *settle_resize(struct entry old, void *block, size_t size)
{
    if (block || size == 0)
        blocks_count_free(old);
    else
        blocks_attach(old);
    return block;
}

/* Makes the call again if it failed for the memory that sonde's books took. */
#define WITH_ROOM(call, size)                                    \
    __extension__({                                              \
        void *given = (call);                                    \
        __builtin_expect(!given, 0) && is_outermost && (size) && \
                errno == ENOMEM &&blocks_give_way(size)          \
            ? (call)                                             \
            : given;                                             \
    })

/* The bodies of stand-ins that allocate, and that resize. */
#define RETURN_COUNTED(call, size)         \
    bool is_outermost = enter();           \
    void *counted = WITH_ROOM(call, size); \
    return leave(is_outermost, counted, size, CALL_SITE())

#define RETURN_RESIZED(call, block, size)                                       \
    bool is_outermost = enter();                                                \
    struct entry old = is_outermost ? blocks_detach(block) : (struct entry){0}; \
    void *resized = settle_resize(old, WITH_ROOM(call, size), size);            \
    return leave(is_outermost, resized, size, CALL_SITE())

#endif
