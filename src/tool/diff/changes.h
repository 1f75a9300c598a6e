/* What changed between two sets of results, by function or by region. */
#ifndef SONDE_DIFF_CHANGES_H
#define SONDE_DIFF_CHANGES_H

#include "tool/views/selection.h"
#include "tool/views/table.h"

enum side { SIDE_A, SIDE_B, SIDES };

/* Pairs of runs, all counted or all sampled. */
struct diff_input {
    const struct selection *runs[SIDES];
    size_t run_count;
    enum measure measure; /* if they are counted */
    /* The factor by which a change in the machine's speed may have moved B; 0 if it is unknown. */
    double drift;
};

/* In the order of a report. */
enum judgement {
    JUDGED_REAL,
    JUDGED_SHARED, /* beyond noise, but no more than most functions moved together */
    JUDGED_NOISE,
    JUDGED_SAME,
};

/* Amounts are summed over the runs: nanoseconds, or counts. */
struct change {
    const char *name;
    const char *const *path;   /* of a region */
    const char *object[SIDES]; /* of a function; NULL on a side that lacks it */
    int64_t self[SIDES], total[SIDES], calls[SIDES];
    double variance[SIDES]; /* of `self` */
    double squared_changes; /* the sum over the pairs of runs */
    double noise;           /* the greatest change that would mean nothing */
    enum judgement judgement;
};

/* Its text is partly the profiles', which must outlive it. */
struct changes {
    VEC(struct change) rows; /* real changes first, and the greatest first */
    bool is_exact, is_of_regions;
    size_t run_count;
    double drift; /* that of the input */
    int64_t sum[SIDES];
    double shared_ratio; /* by which most functions moved together; 0 if they did not */
    struct arena text;
};

static inline int64_t change_amount(const struct change *change)
{
    return change->self[SIDE_B] - change->self[SIDE_A];
}

/* Fails if the two hold different metrics. */
int changes_check(const struct profile *a, const struct profile *b, struct error *error);

struct changes changes_by_function(const struct diff_input *input);
/* Compares wall time or, in counted results, calls. */
struct changes changes_by_region(const struct diff_input *input);
/* Sets the noise, judgements and sums from the rows' amounts, and sorts the rows. */
void changes_judge(struct changes *changes);
void changes_free(struct changes *changes);

/* The first `limit` rows (0 for all), as amounts for one run. `changes` must outlive the table. */
void changes_tabulate(const struct changes *changes, size_t limit, struct table *table);
/* For people: no row that is the same and, under a limit, no noise in a slight function. */
void changes_tabulate_notable(const struct changes *changes, size_t limit, struct table *table);

#endif
