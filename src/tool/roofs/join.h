/* Makes one result of a timed run and a counted run of the same command. */
#ifndef SONDE_ROOFS_JOIN_H
#define SONDE_ROOFS_JOIN_H

#include "tool/result/profile.h"

#define NOTE_DIFFERENT_WORK "different_work"

/* Gives `timed` the exact counts of `counted`, and its notes on them. */
void join_counts(struct profile *timed, const struct profile *counted);

/* After that, adds a note if the two runs seem to have done different work. */
void join_compare_runs(struct profile *joined, const struct profile *counted);

#endif
