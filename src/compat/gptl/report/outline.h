/* Lays one thread's timers out as a tree, by GPTLprint_method. Every timer gets a row, even where
 * timers are each other's parents. */
#ifndef SONDE_GPTL_OUTLINE_H
#define SONDE_GPTL_OUTLINE_H

#include "compat/gptl/timers.h"

typedef void gptl_row_visitor(void *context, const struct gptl_timer *timer, int level);

/* False if there is no memory. */
bool gptl_outline(const struct gptl_thread *thread, bool is_flat, gptl_row_visitor *visit,
                  void *context);

#endif
