/* How much sonde may take of a resource that is limited for the program. */
#ifndef SONDE_BASE_LIMIT_SHARE_H
#define SONDE_BASE_LIMIT_SHARE_H

#include "common/base/syscall.h"

#include <stdint.h>
#include <sys/resource.h>

/* A sixteenth of the limit that holds now. */
static inline uint64_t share_of_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    SYSCALL(getrlimit, resource, &limit);
    return limit.rlim_cur / 16;
}

#endif
