/* Keeps the value of every software-defined event in the stream. */
#ifndef SONDE_COUNTING_PUBLISHED_H
#define SONDE_COUNTING_PUBLISHED_H

#include "common/stream/count_record.h"

#include <stdbool.h>

void published_init(void);
void published_follow_fork(void);

/* Reads those that need no call into their library, so these are safe in a signal handler. */
void published_tick(void);
void published_settle(enum raw_ending ending);

/* The present value of the run's `index`th event; a total is 0 until it is published. */
struct raw_count published_read(uint32_t index);

#endif
