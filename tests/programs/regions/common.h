/* Checks for the programs that use sonde.h. Each ends with status 1 at the first that fails. */
#ifndef REGIONS_COMMON_H
#define REGIONS_COMMON_H

#include <errno.h>
#include <sonde.h>
#include <stdlib.h>
#include <time.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static inline void check(int holds, const char *text, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: %s\n", line, text);
        exit(1);
    }
}

static inline double now_s(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline void spin(double seconds)
{
    for (double end = now_s() + seconds; now_s() < end;)
        continue;
}

/* All zero if there is no such region. */
static inline struct sonde_region query(const char *name, enum sonde_threads threads)
{
    struct sonde_region region;
    int result = sonde_query(name, threads, &region, sizeof region);

    CHECK(result == 0 || result == -ENOENT);
    return region;
}

static inline struct sonde_region own(const char *name)
{
    return query(name, SONDE_THIS_THREAD);
}

#endif
