/* GPTL's timing calls for a name of `length` bytes, with no NUL among them or needed after them.
 * They answer as their public namesakes do. */
#ifndef SONDE_GPTL_TIMING_H
#define SONDE_GPTL_TIMING_H

#include "runtime/regions/regions.h"

int gptl_start_counted(const char *name, size_t length);
int gptl_stop_counted(const char *name, size_t length);
int gptl_init_handle_counted(const char *name, size_t length, int *handle);
int gptl_start_handle_counted(const char *name, size_t length, int *handle);
int gptl_stop_handle_counted(const char *name, size_t length, const int *handle);
int gptl_startstop_val_counted(const char *name, size_t length, double seconds);

/* GPTLstart, but a timer that cannot start is no error. True if it must be stopped. */
bool gptl_try_start(const char *name);
/* Unlike GPTLstop, this works while timers are disabled, and is no error after GPTLreset. */
void gptl_try_stop(const char *name);

/* The `answer` of gptl.answering_rules. */
int gptl_answer(enum region_status status, const char *name, bool is_end);

#endif
