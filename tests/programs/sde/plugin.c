/* A library to unload, with one event of each kind that points into it. */
#include <sde_lib.h>
#include <sonde.h>
#include <sys/mman.h>

static papi_handle_t library;
static long long variable, *mapped;
static int64_t native;
static void *created, *recorder;

static long long callback(void *unused)
{
    (void)unused;
    return *mapped;
}

static int descending(const void *left, const void *right)
{
    return papi_sde_compare_long_long(right, left);
}

__attribute__((constructor)) static void open_library(void)
{
    mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    library = papi_sde_init("Lib");
    papi_sde_register_counter(library, "variable", PAPI_SDE_DELTA, PAPI_SDE_long_long, &variable);
    papi_sde_register_counter_cb(library, "callback", PAPI_SDE_DELTA, PAPI_SDE_long_long, callback,
                                 NULL);
    papi_sde_register_counter(library, "mapped", PAPI_SDE_DELTA, PAPI_SDE_long_long, mapped);
    papi_sde_create_counter(library, "created", PAPI_SDE_DELTA, &created);
    papi_sde_create_recorder(library, "series", sizeof(long long), descending, &recorder);
    sonde_publish("Lib::native", &native, SONDE_TOTAL, "work done");
}

__attribute__((destructor)) static void close_library(void)
{
    if (!getenv("KEEP_MAPPED"))
        munmap(mapped, 4096);
}

int work(long long amount)
{
    variable += amount;
    native += amount;
    *mapped += amount;
    return papi_sde_inc_counter(created, amount) |
           papi_sde_record(recorder, sizeof amount, &amount);
}

int shut_down(void)
{
    return papi_sde_shutdown(library) | sonde_withdraw("Lib::native");
}

int unregister(void)
{
    return papi_sde_unregister_counter(library, "callback") |
           papi_sde_unregister_counter(library, "mapped");
}
