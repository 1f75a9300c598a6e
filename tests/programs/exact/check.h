/* What the translator's test programs share. Each runs the case that its argument names. */
#ifndef CHECK_H
#define CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#include "exact/exact.h"
#ifdef __cplusplus
}
#endif

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define CHECK_EQUAL(got, wanted) check_equal(__LINE__, (long)(got), (long)(wanted))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define APART __attribute__((noipa))

static inline void check_equal(int line, long got, long wanted)
{
    if (got != wanted) {
        printf("line %d: %ld, not %ld\n", line, got, wanted);
        exit(1);
    }
}

static APART void nothing(void)
{
}

static APART enum exact_trouble count_call(void (*work)(void), struct exact_counts *counts)
{
    struct exact_counts before;

    exact_read(&before);
    CHECK_EQUAL(exact_start(), EXACT_WHOLE);
    work();
    exact_stop();
    enum exact_trouble trouble = exact_read(counts);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        counts->of[kind] -= before.of[kind];
    return trouble;
}

/* The counts of a function, less its return. */
static inline struct exact_counts counts_of(void (*work)(void))
{
    struct exact_counts empty, counts;

    CHECK_EQUAL(count_call(nothing, &empty), EXACT_WHOLE);
    CHECK_EQUAL(count_call(work, &counts), EXACT_WHOLE);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        counts.of[kind] -= empty.of[kind];
    return counts;
}

static inline long instructions_of(void (*work)(void))
{
    return counts_of(work).of[COUNT_INSTRUCTIONS];
}

static inline enum exact_trouble trouble_of(void (*work)(void))
{
    struct exact_counts counts;

    return count_call(work, &counts);
}

static APART void many_blocks(void)
{
    __asm__ volatile(".rept 1100; jc .+2; .endr");
}

/* Code that comes after the first counters is copied in another way. */
static inline void use_up_counters_if_asked(void)
{
    if (getenv("LATE"))
        instructions_of(many_blocks);
}

struct test_case {
    const char *name;
    void (*run)(void);
};

static inline int run_case(const struct test_case *cases, size_t count, const char *name)
{
    use_up_counters_if_asked();
    for (size_t i = 0; i < count; i++) {
        if (strcmp(cases[i].name, name) == 0) {
            cases[i].run();
            return puts("ok") < 0;
        }
    }
    return 2;
}

#endif
