/* How many threads ran a function at once. */
#ifndef SONDE_VIEWS_CONCURRENCY_H
#define SONDE_VIEWS_CONCURRENCY_H

#include "tool/result/profile.h"

/* By function, for the caller to free: the mean number of CPUs that the program kept busy while
 * the function's machine code ran; at least 1, and at most the number of threads that ran it. */
double *concurrency_by_holder(const struct profile *profile);

#endif
