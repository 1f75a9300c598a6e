/* The cost of reading kernel events through sonde.h, as a multiple of a bare read of one perf
 * descriptor. The two take turns in short rounds, so that both meet the same noise. */
#include <linux/perf_event.h>
#include <sonde.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 201, READS = 500 };

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int by_size(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static double median(double *figures)
{
    qsort(figures, ROUNDS, sizeof *figures, by_size);
    return figures[ROUNDS / 2];
}

static int compare(const char *name, uint64_t config)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .config = config, .exclude_kernel = 1};
    int bare = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0), failures = 0;
    double ratios[ROUNDS], bare_ns[ROUNDS];
    struct sonde_counters *counters;
    int64_t value;

    if (bare < 0 || sonde_counters_open(name, &counters, NULL, 0) != 0)
        return 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (int i = 0; i < READS; i++)
            failures += read(bare, &value, sizeof value) != sizeof value;
        double middle = now_ns();
        for (int i = 0; i < READS; i++)
            failures += sonde_counters_read(counters, &value, 1) != 0;
        ratios[round] = (now_ns() - middle) / (middle - start);
        bare_ns[round] = (middle - start) / READS;
    }
    printf("%s %.4f\n%s-bare %.1f\n", name, median(ratios), name, median(bare_ns));
    sonde_counters_close(counters);
    close(bare);
    return failures;
}

int main(void)
{
    return compare("task-clock", PERF_COUNT_SW_TASK_CLOCK) ||
           compare("page-faults", PERF_COUNT_SW_PAGE_FAULTS);
}
