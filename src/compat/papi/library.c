#include "compat/papi/library.h"

#include "compat/papi/components.h"
#include "compat/papi/errors.h"
#include "compat/papi/sets.h"
#include "compat/papi/threads.h"
#include "runtime/counters/counters.h"

#include <stdatomic.h>

static atomic_int levels;

/* While the program most likely has one thread, and has yet to fork. */
__attribute__((constructor)) static void load_sources(void)
{
    counter_load_plugins();
}

void papi_mark_initialized(int level)
{
    levels |= level;
}

int PAPI_library_init(int version)
{
    if (version >> 16 != PAPI_VER_CURRENT >> 16)
        return papi_fail_because(PAPI_EINVAL, "build the program with sonde's papi.h, of PAPI 7.0");
    int error = PAPI_is_initialized() ? PAPI_OK : papi_thread_enter();

    if (error)
        return error;
    papi_mark_initialized(PAPI_LOW_LEVEL_INITED);
    return PAPI_VER_CURRENT;
}

int PAPI_is_initialized(void)
{
    return levels;
}

void PAPI_shutdown(void)
{
    levels = PAPI_NOT_INITED;
    papi_sets_destroy();
    papi_threads_forget();
    papi_components_reset();
}

int PAPI_multiplex_init(void)
{
    return PAPI_is_initialized() ? PAPI_OK : papi_fail(PAPI_ENOINIT);
}
