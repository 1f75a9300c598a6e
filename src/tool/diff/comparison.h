/* Runs two commands in turn until it is known whether the second is slower. */
#ifndef SONDE_DIFF_COMPARISON_H
#define SONDE_DIFF_COMPARISON_H

#include "tool/diff/changes.h"
#include "tool/diff/sequential.h"
#include "tool/result/secrets.h"

enum gauge { GAUGE_AUTO, GAUGE_WALL, GAUGE_CPU, GAUGE_INSTRUCTIONS, GAUGE_UNQUEUED };

enum { MOST_PROFILED_PAIRS = 24 };

struct comparison_options {
    const char *lines[SIDES];
    enum gauge gauge; /* GAUGE_UNQUEUED is only ever chosen by GAUGE_AUTO */
    double threshold_percent, budget_s;
    bool finds_functions;
};

/* It points into itself, so it must not be copied. */
struct comparison {
    struct comparison_options options; /* with the gauge that was chosen */
    struct secrets secrets;
    const char *shown_lines[SIDES]; /* with their secrets masked */
    struct series amounts[SIDES], ratios;
    struct series cpu_ratios; /* of the timed pairs, whatever the gauge */
    struct interval ratio;    /* B over A */
    enum verdict verdict;
    bool is_exact; /* the counts repeated, so there is no doubt */
    bool is_interrupted;
    double elapsed_s; /* until the verdict */

    struct profile profiles[SIDES][MOST_PROFILED_PAIRS];
    struct selection selections[SIDES][MOST_PROFILED_PAIRS];
    size_t profiled_pairs;
    struct changes functions;
    struct error profile_failure; /* empty, or why `functions` is */
};

/* `comparison` starts zeroed but for its options, and is to be freed either way. */
int comparison_run(struct comparison *comparison, struct error *error);
void comparison_free(struct comparison *comparison);

#endif
