/* Tells real changes from noise. */
#include "tool/diff/changes.h"
#include "tool/diff/sequential.h"

#include <math.h>
#include <string.h>

enum { LEAST_DEVIATIONS = 3, LEAST_SAMPLES = 25, LEAST_SHARING = 3 };

/* What two runs of the same code may differ by, however many samples they have. */
static const double CPU_DRIFT = 0.05, WALL_DRIFT = 0.1, WALL_JITTER_NS = 1e6;
/* A greater shift of everything is not put down to the machine. */
static const double MOST_SHARED_RATIO = 1.5;

/* A change that only one pair of runs shows is one standard error, however large it is. */
static const double STANDARD_ERRORS = 2;

/* What the pairs of runs disagree by. */
static double scatter_of(const struct changes *changes, const struct change *row)
{
    double count = (double)changes->run_count, sum = (double)change_amount(row);

    if (count < 2)
        return 0;
    return STANDARD_ERRORS * sqrt(fmax(count * row->squared_changes - sum * sum, 0) / (count - 1));
}

/* How far the machine's drift may have moved the row in the way that it went. */
static double drift_of(const struct changes *changes, const struct change *row)
{
    double moved = changes->drift > 0 ? (changes->drift - 1) * (double)row->self[SIDE_A] : 0;

    return moved * (double)change_amount(row) > 0 ? fabs(moved) : 0;
}

/* The noise in B less `ratio` times A. Among more rows, chance alone goes further. */
static double noise_of(const struct changes *changes, const struct change *row, double ratio)
{
    double deviations = fmax(LEAST_DEVIATIONS, sqrt(2 * log(5 * (double)changes->rows.count)));
    double chance =
        deviations * sqrt(ratio * ratio * row->variance[SIDE_A] + row->variance[SIDE_B]);
    double mean = (ratio * (double)row->self[SIDE_A] + (double)row->self[SIDE_B]) / 2;

    return hypot(chance,
                 changes->is_of_regions ? WALL_DRIFT * mean + WALL_JITTER_NS : CPU_DRIFT * mean);
}

static bool moved_by(const struct changes *changes, const struct change *row, double ratio)
{
    return fabs((double)row->self[SIDE_B] - ratio * (double)row->self[SIDE_A]) <=
           noise_of(changes, row, ratio);
}

static bool is_well_sampled(const struct change *row)
{
    for (enum side side = 0; side < SIDES; side++)
        if (pow((double)row->self[side], 2) <= LEAST_SAMPLES * row->variance[side])
            return false;
    return true;
}

/* A machine that is busier in one run slows all functions alike. */
static double find_shared_ratio(const struct changes *changes)
{
    struct series ratios = {0};
    size_t sharing = 0;

    VEC_EACH(row, &changes->rows)
        if (is_well_sampled(row))
            series_add(&ratios, (double)row->self[SIDE_B] / (double)row->self[SIDE_A]);
    size_t count = ratios.sorted.count;
    double ratio = count ? series_median(&ratios) : 1, size = fmax(ratio, 1 / ratio);

    VEC_FREE(&ratios.sorted);
    VEC_EACH(row, &changes->rows)
        sharing += is_well_sampled(row) && moved_by(changes, row, ratio);
    bool is_shared = sharing >= LEAST_SHARING && 2 * sharing > count;
    return is_shared && size > 1 + CPU_DRIFT && size <= MOST_SHARED_RATIO ? ratio : 0;
}

static enum judgement judge(const struct changes *changes, const struct change *row)
{
    if (change_amount(row) == 0)
        return JUDGED_SAME;
    if (changes->is_exact)
        return JUDGED_REAL;
    if (fabs((double)change_amount(row)) <= row->noise)
        return JUDGED_NOISE;
    return changes->shared_ratio > 0 && moved_by(changes, row, changes->shared_ratio)
               ? JUDGED_SHARED
               : JUDGED_REAL;
}

static int compare_rows(const void *left, const void *right)
{
    const struct change *a = left, *b = right;

    if (a->judgement != b->judgement)
        return COMPARE(a->judgement, b->judgement);
    if (llabs(change_amount(a)) != llabs(change_amount(b)))
        return COMPARE(llabs(change_amount(b)), llabs(change_amount(a)));
    return strcmp(a->name, b->name);
}

void changes_judge(struct changes *changes)
{
    if (!changes->is_exact && !changes->is_of_regions)
        changes->shared_ratio = find_shared_ratio(changes);
    VEC_EACH(row, &changes->rows) {
        row->noise = changes->is_exact ? 0
                                       : fmax(noise_of(changes, row, 1) + drift_of(changes, row),
                                              scatter_of(changes, row));
        row->judgement = judge(changes, row);
        for (enum side side = 0; side < SIDES; side++)
            changes->sum[side] += row->self[side];
    }
    VEC_SORT(&changes->rows, compare_rows);
}
