/* Linked into a test program: gives the presets counts that are known. Each thread's `work` is
 * multiplied by 12 for FP_OPS, 6 for TOT_INS, 4 for TOT_CYC and 3 for LST_INS. */
#define _GNU_SOURCE
#include "runtime/counters/source.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Thread_local long work;
_Thread_local int is_broken;

struct part {
    struct counter_request request;
    long start;
};

static int open_part(const struct counter_request *request, void **part, struct counter_problem *p)
{
    (void)p;
    *part = memcpy(calloc(1, sizeof(struct part)), request, sizeof *request);
    return 0;
}

static int reset_part(void *part)
{
    ((struct part *)part)->start = work;
    return 0;
}

static int start_part(void *part, struct counter_problem *problem)
{
    (void)problem;
    return reset_part(part);
}

static int read_part(void *context, int64_t *values, uint64_t *scaled)
{
    const struct part *part = context;

    (void)scaled;
    for (size_t i = 0; i < part->request.count; i++)
        values[i] = (work - part->start) * (long)part->request.events[i].code[0];
    return is_broken ? -EBADF : 0;
}

int counter_find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    static const struct counter_source source = {.label = COUNTER_EXACT,
                                                 .open = open_part,
                                                 .close = free,
                                                 .start = start_part,
                                                 .read = read_part,
                                                 .reset = reset_part};
    static const char *const presets[13] = {
        [12] = "PAPI_FP_OPS", [6] = "PAPI_TOT_INS", [4] = "PAPI_TOT_CYC", [3] = "PAPI_LST_INS"};
    __typeof__(counter_find) *real;

    *(void **)&real = dlsym(RTLD_NEXT, "sonde__counter_find");
    int result = real(name, event, problem);
    for (unsigned factor = 0; result != -ENOENT && event->preset && factor < 13; factor++) {
        if (presets[factor] && strcmp(presets[factor], event->preset) == 0) {
            event->source = &source;
            event->label = COUNTER_EXACT;
            event->code[0] = factor;
            return 0;
        }
    }
    return result;
}
