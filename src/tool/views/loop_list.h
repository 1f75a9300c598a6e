/* The loops in a result's machine code, with the time and the exact counts of a selection. */
#ifndef SONDE_VIEWS_LOOP_LIST_H
#define SONDE_VIEWS_LOOP_LIST_H

#include "common/isa/weights.h"
#include "tool/views/table.h"
#include "tool/views/tally.h"

/* What some instructions do. */
struct loop_work {
    uint64_t of[COUNT_KINDS];
    uint32_t vector_bits; /* the widest packed operation, among the FLOPs if any; else 0 */
};

/* A loop of the machine code: a source loop that was vectorised or inlined may be several. */
struct loop {
    uint32_t object;
    uint64_t header; /* the address at which an iteration starts */
    uint32_t parent; /* the loop around it, an earlier one, or NONE */
    uint32_t depth;  /* 0 for an outermost loop of its holder */

    uint32_t holder;    /* the function whose machine code holds it */
    struct frame place; /* its function, perhaps an inlined one, and its first line */
    uint32_t last_line;

    bool is_innermost, has_calls;
    bool is_irreducible; /* it has several ways in, so neither entries nor iterations */
    bool is_partial;     /* flow that cannot be followed joins it: its body may be larger */

    /* Self is in its own instructions; total adds the loops inside it and all that they call. */
    struct tally time;
    struct loop_work listed; /* each of its own instructions taken once */

    /* Only if the list `is_counted`, which no filter by time or region is.
     * Neither `own` nor `nest` has the work of callees. */
    struct loop_work own, nest; /* without and with the loops inside it */
    bool has_iterations, has_entries;
    uint64_t header_runs, iterations, entries;
};

struct loop_list {
    VEC(struct loop) loops; /* also those that never ran */
    bool is_counted;
    /* In code that the result does not hold, and whose loops are therefore unknown. */
    struct cost unstored_time;
    struct loop_work unstored_work;
};

struct loop_list loop_list_make(const struct selection *selection);
void loop_list_free(struct loop_list *list);

/* "BUILD-ID+0xHEADER", the same in every run of one binary; the path stands in for a missing id. */
const char *loop_identity(const struct profile *profile, const struct loop *loop,
                          struct arena *text);

/* "main.c:12-15", or without lines "OBJECT+0xHEADER". */
const char *loop_lines_text(const struct profile *profile, const struct loop *loop,
                            struct table *table);

uint64_t loop_work_flops(const struct loop_work *work);
uint64_t loop_work_bytes(const struct loop_work *work);
/* From 0 to 1: of the FLOPs if there are any, else of the instructions. */
double loop_work_vector_share(const struct loop_work *work);
bool loop_work_share_is_of_flops(const struct loop_work *work);

/* The loop's own work: as counted if it was, and else as listed. */
static inline const struct loop_work *loop_own_work(const struct loop *loop)
{
    return loop->own.of[COUNT_INSTRUCTIONS] ? &loop->own : &loop->listed;
}

#endif
