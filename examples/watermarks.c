/* Reads a library's software-defined events through PAPI. Usage: watermarks [-verbose] */
#include "watermarks.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE, ITERATIONS, LOW, HIGH, EVENTS, CALLS = 10 };

static const char *const names[EVENTS] = {
    "sde:::Simple::COMPUTED_VALUE", "sde:::Simple::TOTAL_ITERATIONS",
    "sde:::Simple::LOW_WATERMARK_REACHED", "sde:::Simple::HIGH_WATERMARK_REACHED"};

static void check(int code, const char *what)
{
    if (code < 0) {
        fprintf(stderr, "watermarks: %s: %s\n", what, PAPI_strerror(code));
        exit(1);
    }
}

static void print_counts(const long long *counts)
{
    double value;

    memcpy(&value, &counts[VALUE], sizeof value);
    printf("low=%lld high=%lld iterations=%lld value=%f\n", counts[LOW], counts[HIGH],
           counts[ITERATIONS], value);
}

int main(int argc, char **argv)
{
    int is_verbose = argc == 2 && strcmp(argv[1], "-verbose") == 0, set = PAPI_NULL;
    long long counts[EVENTS];

    if (argc > 1 && !is_verbose) {
        fputs("usage: watermarks [-verbose]\n", stderr);
        return 2;
    }
    simple_init();
    check(PAPI_library_init(PAPI_VER_CURRENT), "PAPI_library_init");
    check(PAPI_create_eventset(&set), "PAPI_create_eventset");
    for (int i = 0; i < EVENTS; i++)
        check(PAPI_add_named_event(set, names[i]), names[i]);
    check(PAPI_start(set), "PAPI_start");
    for (int i = 0; i < CALLS; i++) {
        double sum = simple_compute(0.87 * i);

        check(PAPI_read(set, counts), "PAPI_read");
        if (is_verbose) {
            printf("i=%d sum=%f ", i, sum);
            print_counts(counts);
        }
    }
    check(PAPI_stop(set, counts), "PAPI_stop");
    print_counts(counts);
    return 0;
}
