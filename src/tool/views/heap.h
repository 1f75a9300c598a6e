/* What the heap's views and the first screen share. */
#ifndef SONDE_VIEWS_HEAP_H
#define SONDE_VIEWS_HEAP_H

#include "tool/result/heap_sites.h"
#include "tool/views/selection.h"

/* False if a note says that calls of the allocator went uncounted. */
bool heap_is_exact(const struct profile *profile);

/* Heap totals know neither moments nor regions. */
static inline bool selection_has_heap(const struct selection *selection)
{
    const struct filter *filter = &selection->filter;

    return selection->profile->heaps.count && !filter->from_ns && !filter->to_ns && !filter->region;
}

static inline bool selection_holds_blocks(const struct selection *selection,
                                          const struct heap_total *total)
{
    uint32_t process = selection->profile->heaps.items[total->heap].process;

    return (total->thread == NONE
                ? selection->processes[process] && !selection->filter.threads.count
                : selection->threads[total->thread]) &&
           (!selection->stacks || selection->stacks[total->stack]);
}

#endif
