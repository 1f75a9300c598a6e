/* Alternates bursts of CPU with sleeps. Prints, in seconds, the CPU time that its thread's clock
 * has and a perf event's lacks, and the CPU time outside the bursts. */
#include "burn.h"
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROUNDS = 600 };

NAMED void nap(void)
{
    CHECK(usleep(1000) == 0);
    KEEP_FRAME();
}

int main(void)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .exclude_kernel = 1};
    int event = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    int64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID), napping = 0, counted = 0;

    CHECK(event >= 0);
    for (int round = 0; round < ROUNDS; round++) {
        BURN(1 * MS);
        napping -= clock_ns(CLOCK_THREAD_CPUTIME_ID);
        nap();
        napping += clock_ns(CLOCK_THREAD_CPUTIME_ID);
    }
    CHECK(read(event, &counted, sizeof counted) == sizeof counted);
    printf("%f %f\n", (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start - counted) / 1e9,
           (double)napping / 1e9);
    return 0;
}
