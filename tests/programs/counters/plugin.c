/* A source of counts as a plug-in: it serves `flops` and `cycles`, which always read 42. */
#include "runtime/counters/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

__attribute__((constructor)) static void announce(void)
{
    fputs("loaded\n", stderr);
}

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    (void)event, (void)problem;
    return strcmp(name, "flops") == 0 || strcmp(name, "cycles") == 0 ? 0 : -ENOENT;
}

static int open_part(const struct counter_request *request, void **part,
                     struct counter_problem *problem)
{
    (void)problem;
    *part = (void *)request;
    return 0;
}

static void close_part(void *part)
{
    (void)part;
}

static int start(void *part, struct counter_problem *problem)
{
    (void)part, (void)problem;
    return 0;
}

static int read_part(void *part, int64_t *values, uint64_t *scaled)
{
    (void)scaled;
    for (size_t i = 0; i < ((const struct counter_request *)part)->count; i++)
        values[i] = 42;
    return 0;
}

const struct counter_source counter_plugin = {
    COUNTER_EXACT, find, .open = open_part, .close = close_part, .start = start, .read = read_part};
