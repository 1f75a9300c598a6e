#include "tool/diff/comparison.h"

#include "common/base/hash.h"
#include "tool/diff/runner.h"
#include "tool/launch/clock.h"

#include <math.h>

/* Profiling ends at this much CPU time on each side, or at this share of the budget. */
static const double PROFILED_CPU_NS = 1e9, PROFILED_SHARE = 0.25;
/* A profiled pair is steady if its ratio of CPU times is this near to that of the timed pairs. */
static const double MOST_STEADY_DRIFT = 0.05;

enum { LEAST_STEADY_PAIRS = 2, MOST_SPARE_PAIRS = 2 };

static double now_s(void)
{
    return (double)clock_now_ns(CLOCK_MONOTONIC) / 1e9;
}

static double ratio_of(const double amounts[SIDES])
{
    return fmax(amounts[SIDE_B], 1) / fmax(amounts[SIDE_A], 1);
}

static enum side random_side(void)
{
    return hash_number(clock_now_ns(CLOCK_MONOTONIC)) & 1 ? SIDE_A : SIDE_B;
}

/* Adds a pair of profiles. The order alternates, so that a gradual drift cancels. */
static int record_pair(struct comparison *comparison, struct runner *runner, struct error *error)
{
    bool counts = comparison->options.gauge == GAUGE_INSTRUCTIONS;
    size_t pair = comparison->profiled_pairs;
    enum side side = pair % 2 ? SIDE_B : SIDE_A;

    for (int turn = 0; turn < SIDES; turn++, side = SIDE_B - side) {
        struct profile *profile = &comparison->profiles[side][pair];
        struct selection *selection = &comparison->selections[side][pair];

        if (runner_record(runner, side, counts, profile, error) ||
            selection_make(profile, &(struct filter){0}, selection, error))
            return -1;
        if (counts && profile->run.counting != COUNTING_WHOLE)
            return error_set(error,
                             "the counts of command %c are incomplete; 'sonde count' says why",
                             'A' + side);
    }
    comparison->profiled_pairs++;
    return 0;
}

static void free_pair(struct comparison *comparison, size_t pair)
{
    for (enum side side = 0; side < SIDES; side++) {
        selection_free(&comparison->selections[side][pair]);
        profile_free(&comparison->profiles[side][pair]);
        comparison->selections[side][pair] = (struct selection){0};
        comparison->profiles[side][pair] = (struct profile){0};
    }
}

/* Keeps the latest pair of profiles alone. */
static int count_pair(struct comparison *comparison, struct runner *runner, double amounts[SIDES],
                      struct error *error)
{
    free_pair(comparison, 0);
    comparison->profiled_pairs = 0;
    if (record_pair(comparison, runner, error))
        return -1;
    for (enum side side = 0; side < SIDES; side++)
        amounts[side] =
            (double)work_value(&comparison->selections[side][0].work, MEASURE_INSTRUCTIONS);
    return 0;
}

static int time_pair(struct comparison *comparison, struct runner *runner, double amounts[SIDES],
                     struct error *error)
{
    enum side side = random_side();
    enum gauge gauge = comparison->options.gauge;
    double cpu_ns[SIDES];
    struct timing timing;

    for (int turn = 0; turn < SIDES; turn++, side = SIDE_B - side) {
        if (runner_time(runner, side, &timing, error))
            return -1;
        amounts[side] = (double)(gauge == GAUGE_CPU    ? timing.cpu_ns
                                 : gauge == GAUGE_WALL ? timing.wall_ns
                                                       : timing.unqueued_ns);
        cpu_ns[side] = (double)timing.cpu_ns;
    }
    series_add(&comparison->cpu_ratios, ratio_of(cpu_ns));
    return 0;
}

static int warm_up(struct comparison *comparison, struct runner *runner, struct error *error)
{
    struct timing a, b;

    if (runner_time(runner, SIDE_A, &a, error) || runner_time(runner, SIDE_B, &b, error))
        return -1;
    if (comparison->options.gauge == GAUGE_AUTO)
        comparison->options.gauge =
            a.is_one_thread && b.is_one_thread ? GAUGE_UNQUEUED : GAUGE_WALL;
    return 0;
}

static bool repeats(const struct series *series)
{
    return series->sorted.count > 1 && series->sorted.items[0] == *VEC_LAST(&series->sorted);
}

static void add_pair(struct comparison *comparison, const double amounts[SIDES])
{
    for (enum side side = 0; side < SIDES; side++)
        series_add(&comparison->amounts[side], amounts[side]);
    series_add(&comparison->ratios, ratio_of(amounts));
    comparison->ratio = series_interval(&comparison->ratios);
    comparison->is_exact = comparison->options.gauge == GAUGE_INSTRUCTIONS &&
                           repeats(&comparison->amounts[SIDE_A]) &&
                           repeats(&comparison->amounts[SIDE_B]);
    if (comparison->is_exact)
        comparison->ratio.low = comparison->ratio.high = comparison->ratio.middle;
    comparison->verdict =
        verdict_of(comparison->ratio, 1 + comparison->options.threshold_percent / 100);
}

static int decide(struct comparison *comparison, struct runner *runner, struct error *error)
{
    double start_s = now_s(), amounts[SIDES] = {0};

    if (warm_up(comparison, runner, error))
        return -1;
    enum gauge gauge = comparison->options.gauge;
    size_t least_pairs = gauge == GAUGE_INSTRUCTIONS ? 2 : 1;
    do {
        if (gauge == GAUGE_INSTRUCTIONS ? count_pair(comparison, runner, amounts, error)
                                        : time_pair(comparison, runner, amounts, error))
            return -1;
        add_pair(comparison, amounts);
        comparison->elapsed_s = now_s() - start_s;
    } while (comparison->verdict == VERDICT_UNDECIDED &&
             (comparison->elapsed_s < comparison->options.budget_s ||
              comparison->ratios.sorted.count < least_pairs));
    return 0;
}

/* Of `count` profiled pairs: their ratio of CPU times, over that of the timed pairs. */
static double drift_of(const struct comparison *comparison, size_t first, size_t count)
{
    double cpu_ns[SIDES] = {0};

    for (enum side side = 0; side < SIDES; side++)
        for (size_t pair = first; pair < first + count; pair++)
            cpu_ns[side] += (double)comparison->profiles[side][pair].run.cpu_ns;
    return ratio_of(cpu_ns) / series_median(&comparison->cpu_ratios);
}

static double unsteadiness(const struct comparison *comparison, size_t pair)
{
    return fabs(log(drift_of(comparison, pair, 1)));
}

static int sample_pairs(struct comparison *comparison, struct runner *runner, struct error *error)
{
    double end_s = now_s() + PROFILED_SHARE * comparison->options.budget_s, cpu_ns = 0;
    size_t steady = 0, pairs;
    bool is_enough;

    do {
        if (record_pair(comparison, runner, error))
            return -1;
        pairs = comparison->profiled_pairs;
        steady += unsteadiness(comparison, pairs - 1) <= MOST_STEADY_DRIFT;
        for (enum side side = 0; side < SIDES; side++)
            cpu_ns += (double)comparison->profiles[side][pairs - 1].run.cpu_ns;
        is_enough =
            cpu_ns >= SIDES * PROFILED_CPU_NS &&
            (steady >= LEAST_STEADY_PAIRS || pairs >= LEAST_STEADY_PAIRS + MOST_SPARE_PAIRS);
    } while (!is_enough && pairs < MOST_PROFILED_PAIRS && now_s() < end_s);
    return 0;
}

/* Leaves out the pairs in which the machine changed its speed most, up to half of them. */
static void drop_unsteady_pairs(struct comparison *comparison)
{
    for (size_t left = comparison->profiled_pairs / 2; left > 0; left--) {
        size_t last = comparison->profiled_pairs - 1, worst = last;

        for (size_t pair = 0; pair < last; pair++)
            if (unsteadiness(comparison, pair) > unsteadiness(comparison, worst))
                worst = pair;
        if (unsteadiness(comparison, worst) <= MOST_STEADY_DRIFT)
            return;
        free_pair(comparison, worst);
        for (enum side side = 0; side < SIDES && worst != last; side++) {
            struct profile *profile = &comparison->profiles[side][worst];

            *profile = comparison->profiles[side][last];
            comparison->selections[side][worst] = comparison->selections[side][last];
            comparison->selections[side][worst].profile = profile;
            comparison->profiles[side][last] = (struct profile){0};
            comparison->selections[side][last] = (struct selection){0};
        }
        comparison->profiled_pairs--;
    }
}

/* The verdict stands even if this fails. */
static void find_functions(struct comparison *comparison, struct runner *runner)
{
    bool is_counted = comparison->profiled_pairs > 0;

    if (!is_counted && sample_pairs(comparison, runner, &comparison->profile_failure))
        return;
    drop_unsteady_pairs(comparison);
    comparison->functions = changes_by_function(&(struct diff_input){
        .runs = {comparison->selections[SIDE_A], comparison->selections[SIDE_B]},
        .run_count = comparison->profiled_pairs,
        .measure = MEASURE_INSTRUCTIONS,
        .drift = is_counted ? 0 : drift_of(comparison, 0, comparison->profiled_pairs),
    });
}

int comparison_run(struct comparison *comparison, struct error *error)
{
    struct runner runner;

    comparison->secrets = secrets_of_environment();
    for (enum side side = 0; side < SIDES; side++)
        comparison->shown_lines[side] =
            secrets_mask_line(&comparison->secrets, comparison->options.lines[side]);
    int status = runner_open(&runner, comparison->options.lines, &comparison->secrets, error);
    if (status == 0)
        status = decide(comparison, &runner, error);
    if (status == 0 && comparison->options.finds_functions)
        find_functions(comparison, &runner);
    runner_close(&runner);
    comparison->is_interrupted = runner.is_interrupted;
    return runner.is_interrupted ? error_set(error, "interrupted") : status;
}

void comparison_free(struct comparison *comparison)
{
    for (size_t pair = 0; pair < MOST_PROFILED_PAIRS; pair++)
        free_pair(comparison, pair);
    for (enum side side = 0; side < SIDES; side++)
        VEC_FREE(&comparison->amounts[side].sorted);
    VEC_FREE(&comparison->ratios.sorted);
    VEC_FREE(&comparison->cpu_ratios.sorted);
    changes_free(&comparison->functions);
    secrets_free(&comparison->secrets);
}
