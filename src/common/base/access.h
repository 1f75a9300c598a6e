#ifndef SONDE_BASE_ACCESS_H
#define SONDE_BASE_ACCESS_H

#include "common/base/syscall.h"

#include <errno.h>
#include <fcntl.h>

/* 0 if the effective user has the access `mode`, else a negative errno. Before Linux 5.8, and under
 * filters that refuse newer calls, the real user stands in. */
static inline long check_access(const char *path, int mode)
{
    long result = SYSCALL(faccessat2, AT_FDCWD, path, mode, AT_EACCESS);

    return result == -ENOSYS || result == -EPERM ? SYSCALL(faccessat, AT_FDCWD, path, mode)
                                                 : result;
}

#endif
