/* Prints the CPU time in nanoseconds of one PAPI_read of four software-defined events.
 * It builds against sonde and against PAPI itself. */
#include <papi.h>
#include <sde_lib.h>
#include <stdio.h>
#include <time.h>

enum { EVENTS = 4, READS = 200000, ROUNDS = 15 };

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    static const char *const names[EVENTS] = {"sde:::B::0", "sde:::B::1", "sde:::B::2",
                                              "sde:::B::3"};
    static long long counters[EVENTS], values[EVENTS];
    papi_handle_t library = papi_sde_init("B");
    int set = PAPI_NULL, failed = PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT;
    double least = 1e9;

    failed |= PAPI_create_eventset(&set);
    for (int i = 0; i < EVENTS; i++) {
        failed |= papi_sde_register_counter(library, names[i] + sizeof "sde:::B::" - 1,
                                            PAPI_SDE_DELTA, PAPI_SDE_long_long, &counters[i]);
        failed |= PAPI_add_named_event(set, names[i]);
    }
    failed |= PAPI_start(set);
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_ns();

        for (int i = 0; i < READS; i++) {
            counters[i % EVENTS]++;
            failed |= PAPI_read(set, values);
        }
        double each = (cpu_ns() - start) / READS;
        least = each < least ? each : least;
    }
    if (failed || values[0] != (long long)ROUNDS * READS / EVENTS) {
        fputs("sde_cost: a call failed, or a count is wrong\n", stderr);
        return 1;
    }
    printf("read %.2f\n", least);
    return 0;
}
