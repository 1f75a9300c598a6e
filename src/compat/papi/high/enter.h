/* What the regions and the rates need of the low level. */
#ifndef SONDE_PAPI_HIGH_ENTER_H
#define SONDE_PAPI_HIGH_ENTER_H

#include "compat/papi/errors.h"
#include "compat/papi/library.h"

#include <errno.h>

static inline void papi_enter_high_level(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT)
        papi_mark_initialized(PAPI_HIGH_LEVEL_INITED);
}

/* For a result of the core that comes without a problem. */
static inline int papi_error_of(int error)
{
    return error ? papi_fail(error == -ENOMEM ? PAPI_ENOMEM : PAPI_ESYS) : PAPI_OK;
}

#endif
