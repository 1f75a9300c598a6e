/* A library that names its events only through the listing hook. */
#include <sde_lib.h>
#include <stdio.h>

papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *calls)
{
    static long long steps;
    papi_handle_t library = calls->init("Solver");

    puts("chatter");
    fflush(stdout);
    calls->register_counter(library, "steps", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                            &steps);
    calls->describe_counter(library, "steps", "steps taken");
    return library;
}
