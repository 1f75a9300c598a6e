/* Near names, and finding functions by a typed name. */
#include "common/base/alloc.h"
#include "common/base/nearest.h"
#include "random_profile.h"
#include "tool/render/words.h"
#include "tool/views/lookup.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <string.h>

static void assert_near(const char *typed, const char *const *candidates, const char *expected)
{
    struct nearest nearest = {.typed = typed};
    const char *names[NEAREST_MOST + 1] = {0};

    while (*candidates)
        nearest_offer(&nearest, *candidates++);
    memcpy(names, nearest.names, nearest.count * sizeof *names);
    char *found = words_join(names, " ");
    assert_string_equal(found, expected);
    free(found);
}

static void the_best_come_first_and_once(void **state)
{
    static const char *const names[] = {"do_record_all", "recover", "report", "record",
                                        "record",        "x",       NULL};
    static const char *const many[] = {"step_ab", "step_1", "step_2", "step_3",
                                       "step_4",  "step_5", "step_",  NULL};

    (void)state;
    assert_near("recrod", names, "record");
    assert_near("RECORD", names, "record report do_record_all");
    assert_near("zebra", names, "");
    assert_near("y", names, "");
    assert_near("", names, "");
    assert_near("step_", many, "step_ step_1 step_2 step_3 step_4");
}

static void any_one_slip_is_near_and_long_names_are_safe(void **state)
{
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < 3000; round++) {
        char name[300] = "", typed[300];
        size_t length = 3 + random_below(&seed, 200), at = random_below(&seed, length - 1);

        for (size_t i = 0; i < length; i++)
            name[i] = (char)('a' + random_below(&seed, 26));
        memcpy(typed, name, sizeof name);
        if (round % 3 == 0) {
            memmove(typed + at, typed + at + 1, length - at);
        } else {
            typed[at] = name[at + 1];
            typed[at + 1] = (char)(round % 3 == 1 ? name[at] : name[at + 1]);
        }
        struct nearest nearest = {.typed = typed};
        nearest_offer(&nearest, name);
        assert_true(nearest.count == 1 || length > 128);
    }
}

/* `expected` is a 0 or 1 for each function, or else words of the error. */
static void assert_lookup(const struct profile *profile, const char *typed, const char *expected)
{
    struct error error;
    bool *matches = lookup_functions(profile, typed, &error);

    if (!matches && !strstr(error.message, expected))
        fail_msg("%s", error.message);
    for (size_t i = 0; matches && i < profile->functions.count; i++)
        assert_int_equal('0' + matches[i], expected[i]);
    free(matches);
}

static void functions_are_found_by_what_users_type(void **state)
{
    static const struct function functions[] = {
        {"step", "step", "step", 0, 0, 1, FUNCTION_NAMED},
        {"step", "step", "step", 1, NONE, 0, FUNCTION_NAMED},
        {"Grid<int>::step", "Grid<int>::step(double)", "_ZN4Grid", 0, NONE, 0, FUNCTION_NAMED},
        {"solver::relax", "solver::relax", "__solver_MOD_relax", 0, NONE, 0, FUNCTION_NAMED},
        {"step@plt", "step@plt", "", 0, NONE, 0, FUNCTION_NAMED},
    };
    static const char *const cases[][2] = {
        {"step", "11000"},
        {"step@main.c", "10000"},
        {"step@libm.so.6", "01000"},
        {"step@plt", "00001"},
        {"Grid::step", "00100"},
        {"Grid<int>::step(double)", "00100"},
        {"_ZN4Grid", "00100"},
        {"RELAX", "00010"},
        {"setp", "did you mean 'step'?"},
        {"relux", "did you mean 'relax'?"},
        {"lax", "did you mean 'solver::relax'?"},
        {"", "no function in this result matches ''"},
    };
    struct profile profile = {0};

    (void)state;
    VEC_PUSH(&profile.objects, (struct object){.name = "app"});
    VEC_PUSH(&profile.objects, (struct object){.name = "libm.so.6"});
    VEC_PUSH(&profile.files, (struct source_file){.path = "/src/main.c"});
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        VEC_PUSH(&profile.functions, functions[i]);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_lookup(&profile, cases[i][0], cases[i][1]);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_come_first_and_once),
        cmocka_unit_test(any_one_slip_is_near_and_long_names_are_safe),
        cmocka_unit_test(functions_are_found_by_what_users_type),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
