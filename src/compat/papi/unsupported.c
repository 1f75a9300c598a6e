/* The calls that sonde leaves out. docs/papi.md lists them. */
#include "compat/papi/errors.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

int PAPI_attach(int set, unsigned long thread)
{
    return papi_fail_because(PAPI_ENOSUPP, "a set counts only the thread that starts it");
}

int PAPI_detach(int set)
{
    return PAPI_attach(set, 0);
}

int PAPI_sprofil(PAPI_sprofil_t *ranges, int count, int set, int code, int threshold, int flags)
{
    return papi_fail_because(PAPI_ENOSUPP, "for a profile, run the program with `sonde record`");
}

int PAPI_profil(void *buffer, unsigned size, vptr_t offset, unsigned scale, int set, int code,
                int threshold, int flags)
{
    return PAPI_sprofil(&(PAPI_sprofil_t){buffer, size, offset, scale}, 1, set, code, threshold,
                        flags);
}

int PAPI_enum_dev_type(int modifier, void **type)
{
    return papi_fail(PAPI_ENOSUPP);
}

int PAPI_get_dev_type_attr(void *type, PAPI_dev_type_attr_e attribute, void *value)
{
    return papi_fail(PAPI_ENOSUPP);
}

int PAPI_get_dev_attr(void *type, int device, PAPI_dev_attr_e attribute, void *value)
{
    return papi_fail(PAPI_ENOSUPP);
}

/* NOLINTEND(misc-unused-parameters) */
