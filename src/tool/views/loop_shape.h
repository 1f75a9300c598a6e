/* What the flow of one routine says about its loops. A part of loop_list.c. */
#ifndef SONDE_VIEWS_LOOP_SHAPE_H
#define SONDE_VIEWS_LOOP_SHAPE_H

#include "tool/views/loop_list.h"
#include "tool/views/routines.h"

struct step_runs {
    uint64_t runs, taken;
};

/* A routine, whose loops are in a list from `first_loop` on. */
struct looped_routine {
    struct routine routine;
    uint32_t first_loop;
    struct step_runs *runs; /* by step */
};

/* One run of the instruction, with all its lanes active. */
struct loop_work loop_work_of_step(const struct step *step);
void loop_work_add(struct loop_work *sum, const struct loop_work *part);
/* Once all is added: keeps `vector_bits` to the FLOPs, if there are any. */
void loop_work_settle(struct loop_work *work);

/* Each of these takes the loops of the routine alone. */

/* Sets `place` and `last_line`. With `no_inline` a loop is its holder's. */
void loops_place(const struct routines *routines, const struct routine *routine, bool no_inline,
                 struct loop *loops);
/* Sets the runs of the header, the iterations and the entries. */
void loops_count_trips(const struct looped_routine *looped, struct loop *loops);

#endif
