/* The numbers that results hold for each enum and flag. A new value goes last, and gets a line. */
#include "tool/result/schema.h"
#include "tool/result/timeline.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COUNTED(...) check((const int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})), false)
#define BITS(...) check((const int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})), true)

/* The values are 0, 1, 2 and so on; or, as bits, 1, 2, 4. */
static void check(const int *values, size_t count, bool are_bits)
{
    for (size_t i = 0; i < count; i++)
        assert_int_equal(values[i], are_bits ? 1U << i : i);
}

static void test_tables(void **state)
{
    (void)state;
    BITS(TRIGGER_PERF, TRIGGER_TIMER);
    COUNTED(ENDING_UNKNOWN, ENDING_EXITED, ENDING_SIGNALLED);
    COUNTED(COUNTING_NONE, COUNTING_WHOLE, COUNTING_INCOMPLETE);
    COUNTED(CHILD_ARGUMENTS_UNASKED, CHILD_ARGUMENTS_FILES, CHILD_ARGUMENTS_ALL);
    COUNTED(RANK_FINISHED, RANK_ENDED_EARLY, RANK_MISSING, RANK_UNMEASURED);
    COUNTED(OBJECT_DEBUG_INFO, OBJECT_SYMBOLS, OBJECT_STRIPPED, OBJECT_CHANGED, OBJECT_MISSING,
            OBJECT_NO_FILE);
    COUNTED(FUNCTION_NAMED, FUNCTION_UNNAMED, FUNCTION_MARKER, FUNCTION_REMAINDER);
    COUNTED(EVENT_KERNEL, EVENT_HARDWARE, EVENT_EXACT, EVENT_PROGRAM, EVENT_ESTIMATE);
    BITS(COUNT_SCALED, COUNT_INCOMPLETE, COUNT_MISSING);
    COUNTED(ROOF_DOUBLE, ROOF_SINGLE, ROOF_L1, ROOF_L2, ROOF_L3, ROOF_MEMORY);
    BITS(SAMPLE_KERNEL, SAMPLE_ESTIMATE, SAMPLE_DERIVED, SAMPLE_MPI, SAMPLE_SPINNING);
    COUNTED(WAIT_UNWRAPPED, WAIT_MUTEX, WAIT_RWLOCK, WAIT_CONDITION, WAIT_BARRIER, WAIT_SEMAPHORE,
            WAIT_FUTEX, WAIT_JOIN, WAIT_SLEEP, WAIT_POLL, WAIT_CHILD, WAIT_SIGNAL, WAIT_READ,
            WAIT_WRITE, WAIT_SYNC, WAIT_OPEN, WAIT_CONNECT, WAIT_FILE_LOCK, WAIT_OPENMP,
            WAIT_KINDS);
}

static void test_timeline(void **state)
{
    (void)state;
    COUNTED(TIMELINE_SLICE, TIMELINE_RANGE, TIMELINE_INSTANT, TIMELINE_COUNTER, TIMELINE_SEND,
            TIMELINE_RECEIVE, TIMELINE_WAIT, TIMELINE_KINDS);
    BITS(TIMELINE_UNFINISHED, TIMELINE_CROSSED);
    COUNTED(TRACE_REGION, TRACE_WAIT, TRACE_IO, TRACE_MPI, TRACE_OPENMP, TRACE_USER, TRACE_NOTE,
            TRACE_CATEGORIES);
    COUNTED(TRACE_UNIT_NONE, TRACE_UNIT_BYTES, TRACE_UNIT_CPUS, TRACE_UNITS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_tables),
                                       cmocka_unit_test(test_timeline)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
