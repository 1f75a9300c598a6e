/* The fast writers of numbers, against printf and strtod. */
#include "common/base/hash.h"
#include "tool/rocprof/figures.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* From 1e-30 to 1e30, and 0. */
static double value_of(uint64_t seed)
{
    double digits = (double)(hash_number(seed) >> 11) / 0x1p53;

    return seed % 97 ? digits * pow(10, (double)(seed % 61) - 30) : 0;
}

static void general_numbers_keep_twelve_digits(void **state)
{
    char text[FIGURE_BYTES], *end;

    (void)state;
    for (uint64_t seed = 0; seed < 100000; seed++) {
        double value = value_of(seed);
        const char *nul = figure_put_general(text, value);
        assert_true(fabs(strtod(text, &end) - value) <= value * 1e-11);
        assert_ptr_equal(end, nul);
    }
    figure_put_general(text, 173879);
    assert_string_equal(text, "173879");
    figure_put_general(text, 0.25);
    assert_string_equal(text, "0.25");
}

static void fixed_numbers_are_printfs(void **state)
{
    char text[FIGURE_BYTES], expected[FIGURE_BYTES];

    (void)state;
    for (uint64_t seed = 0; seed < 100000; seed++) {
        double value = fmod(value_of(seed), 1e4);
        int decimals = seed % 2 ? 6 : 1;
        snprintf(expected, sizeof expected, "%.*f", decimals, value);
        figure_put_fixed(text, value, decimals);
        assert_string_equal(text, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(general_numbers_keep_twelve_digits),
        cmocka_unit_test(fixed_numbers_are_printfs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
