/* What sonde's own interfaces, for C and for Fortran, have in common. */
#ifndef SONDE_REGIONS_NATIVE_H
#define SONDE_REGIONS_NATIVE_H

#include "runtime/regions/regions.h"

#include <errno.h>
#include <sonde.h>

static const struct region_rules native_rules = {
    .longest_name = REGION_NAME_MOST, .deepest = UINT32_MAX, .deepest_timed = UINT32_MAX};

static inline int as_errno(enum region_status status)
{
    static const int codes[] = {
        [REGION_CROSSED] = EILSEQ,  [REGION_NOT_OPEN] = ENOENT,
        [REGION_NO_NAME] = EINVAL,  [REGION_NAME_TOO_LONG] = ENAMETOOLONG,
        [REGION_TOO_DEEP] = ENOMEM, [REGION_NO_MEMORY] = ENOMEM,
    };

    return __builtin_expect(status == REGION_OK, 1) ? 0 : -codes[status];
}

/* sonde_query, for a name that need not end with a NUL. */
int query_counted(const char *text, size_t length, enum sonde_threads threads,
                  struct sonde_region *region);

#endif
