/* Heap totals by the line of the program that allocated. */
#ifndef SONDE_RESULT_HEAP_SITES_H
#define SONDE_RESULT_HEAP_SITES_H

#include "tool/result/profile.h"

struct heap_figures {
    uint64_t allocations, bytes, leaks, leaked_bytes, at_peak_bytes;
    uint64_t stack_peak_bytes; /* the greatest: stacks peak at different moments */
};

/* A place in a call stack: one of the frames of a stack's last location. */
struct stack_frame {
    uint32_t stack, frame;
};

/* For each stack, the innermost frame that is the program's: not the C, C++ or Fortran library's,
 * nor a template of std. If it has none, its leaf. To be freed. */
struct stack_frame *heap_sites_find(const struct profile *profile, bool no_inline);

static inline struct heap_figures heap_figures_of(const struct heap_total *total)
{
    return (struct heap_figures){total->allocations,   total->bytes,
                                 total->leaks,         total->leaked_bytes,
                                 total->at_peak_bytes, total->stack_peak_bytes};
}

void heap_figures_add(struct heap_figures *sum, struct heap_figures part);

/* What one process allocated from one line. */
struct heap_line {
    uint32_t process;
    struct frame frame;
    struct heap_figures sum;
};

/* Returns their number; `lines` is to be freed. */
size_t heap_lines_of(const struct profile *profile, struct heap_line **lines);

#endif
