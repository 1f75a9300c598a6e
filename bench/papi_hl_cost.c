/* Prints the nanoseconds that a PAPI_hl region pair takes, with four software-defined events.
 * Builds against any libpapi. */
#include <papi.h>
#include <sde_lib.h>
#include <stdio.h>
#include <stdlib.h>

enum { EVENTS = 4, PAIRS = 2000 };

static int pair(void)
{
    return PAPI_hl_region_begin("step") != PAPI_OK || PAPI_hl_region_end("step") != PAPI_OK;
}

int main(void)
{
    static const char *const names[EVENTS] = {"a", "b", "c", "d"};
    static long long counters[EVENTS];
    papi_handle_t library = papi_sde_init("Bench");

    for (int i = 0; i < EVENTS; i++)
        papi_sde_register_counter(library, names[i], PAPI_SDE_RO | PAPI_SDE_DELTA,
                                  PAPI_SDE_long_long, &counters[i]);
    setenv("PAPI_EVENTS", "sde:::Bench::a,sde:::Bench::b,sde:::Bench::c,sde:::Bench::d", 1);
    int has_failed = pair();
    long long start = PAPI_get_real_nsec();
    for (int i = 0; i < PAIRS; i++)
        has_failed |= pair();
    printf("%.1f\n", (double)(PAPI_get_real_nsec() - start) / PAIRS);
    return has_failed;
}
