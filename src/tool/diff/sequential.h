/* A sign test that may look after every pair of runs; docs/compare.md gives the reasons. */
#ifndef SONDE_DIFF_SEQUENTIAL_H
#define SONDE_DIFF_SEQUENTIAL_H

#include "common/base/vec.h"

enum verdict { VERDICT_UNDECIDED, VERDICT_NOT_SLOWER, VERDICT_SLOWER };

/* Values in rising order. A zeroed series is empty. */
struct series {
    VEC(double) sorted;
};

/* With too few values for bounds, they are 0 and infinity. */
struct interval {
    double low, middle, high;
};

void series_add(struct series *series, double value);
/* The series must not be empty. */
double series_median(const struct series *series);
/* Of the median. Each bound is wrong, at any length that the series ever has, in at most 2.5% of
 * all series. */
struct interval series_interval(const struct series *series);
/* The fewest values that give bounds. */
size_t series_least_count(void);

/* `limit` is the greatest ratio that passes, such as 1.05. */
enum verdict verdict_of(struct interval ratio, double limit);

#endif
