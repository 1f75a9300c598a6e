/* The decision rule of compare and the judgements of diff, on simulated measurements. */
#include "common/base/hash.h"
#include "tool/diff/changes.h"
#include "tool/diff/sequential.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>

enum { TRIALS = 400, MOST_PAIRS = 400 };

static double uniform(void)
{
    static uint64_t state;

    return ((double)(hash_number(++state) >> 11) + 0.5) / 0x1p53;
}

/* A busy machine: every run varies, and one in five takes up to four times as long. */
static double noisy(double time)
{
    double normal = sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());

    return time * exp(0.05 * normal) * (uniform() < 0.2 ? 1 + 3 * uniform() : 1);
}

static int count_verdicts(double ratio, enum verdict wanted)
{
    int count = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct series ratios = {0};
        enum verdict verdict = VERDICT_UNDECIDED;

        while (verdict == VERDICT_UNDECIDED && ratios.sorted.count < MOST_PAIRS) {
            double a = noisy(1);

            series_add(&ratios, noisy(ratio) / a);
            verdict = verdict_of(series_interval(&ratios), 1.05);
        }
        count += verdict == wanted;
        VEC_FREE(&ratios.sorted);
    }
    return count;
}

static void a_program_passes_against_itself(void **state)
{
    (void)state;
    assert_in_range(count_verdicts(1, VERDICT_SLOWER), 0, TRIALS / 200);
    assert_in_range(count_verdicts(1, VERDICT_NOT_SLOWER), TRIALS * 95 / 100, TRIALS);
}

static void a_tenth_slower_is_found(void **state)
{
    (void)state;
    assert_in_range(count_verdicts(1.1, VERDICT_SLOWER), TRIALS * 95 / 100, TRIALS);
}

static void looking_after_every_pair_keeps_the_error_rate(void **state)
{
    (void)state;
    assert_in_range(count_verdicts(1.05, VERDICT_SLOWER), 0, TRIALS / 40);
    assert_in_range(count_verdicts(1.05, VERDICT_NOT_SLOWER), 0, TRIALS / 40);
}

static void the_first_bounds_are_the_extremes_of_seven(void **state)
{
    struct series series = {0};

    (void)state;
    for (int value = 7; value > 0; value--) {
        series_add(&series, value);
        assert_int_equal(isinf(series_interval(&series).high) != 0, value > 1);
    }
    struct interval interval = series_interval(&series);
    assert_true(interval.low == 1 && interval.middle == 4 && interval.high == 7);
    assert_int_equal(series_least_count(), 7);
    VEC_FREE(&series.sorted);
}

/* Amounts are samples of weight 1. */
static void add_function(struct changes *changes, const char *name, int a, int b)
{
    VEC_PUSH(&changes->rows, (struct change){.name = name, .self = {a, b}, .variance = {a, b}});
}

static void a_real_change_outranks_greater_noise(void **state)
{
    struct changes changes = {0};

    (void)state;
    add_function(&changes, "untouched", 5000, 5200);
    add_function(&changes, "edited", 200, 50);
    changes_judge(&changes);
    assert_string_equal(changes.rows.items[0].name, "edited");
    assert_int_equal(changes.rows.items[0].judgement, JUDGED_REAL);
    assert_int_equal(changes.rows.items[1].judgement, JUDGED_NOISE);
    changes_free(&changes);
}

static void a_slower_machine_blames_no_function(void **state)
{
    struct changes changes = {0};

    (void)state;
    add_function(&changes, "large", 8000, 10000);
    add_function(&changes, "middle", 2000, 2520);
    add_function(&changes, "small", 1000, 1240);
    add_function(&changes, "edited", 1000, 500);
    changes_judge(&changes);
    assert_string_equal(changes.rows.items[0].name, "edited");
    assert_string_equal(changes.rows.items[1].name, "large");
    assert_int_equal(changes.rows.items[1].judgement, JUDGED_SHARED);
    assert_float_equal(changes.shared_ratio, 1.245, 1e-6);
    changes_free(&changes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_passes_against_itself),
        cmocka_unit_test(a_tenth_slower_is_found),
        cmocka_unit_test(looking_after_every_pair_keeps_the_error_rate),
        cmocka_unit_test(the_first_bounds_are_the_extremes_of_seven),
        cmocka_unit_test(a_real_change_outranks_greater_noise),
        cmocka_unit_test(a_slower_machine_blames_no_function),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
