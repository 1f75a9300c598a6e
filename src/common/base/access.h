#ifndef SONDE_BASE_ACCESS_H
#define SONDE_BASE_ACCESS_H

#include "common/base/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>

/* 0 if a program that this thread starts as its real user has the access `mode`, else a negative
 * errno. A user other than root loses all capabilities at the exec, but the ambient ones; and
 * faccessat leaves them all out. */
static inline long check_access(const char *path, int mode)
{
    long result = SYSCALL(faccessat, AT_FDCWD, path, mode);

    if (result == -EACCES &&
        SYSCALL(prctl, PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, CAP_DAC_OVERRIDE) == 1)
        return SYSCALL(faccessat2, AT_FDCWD, path, mode, AT_EACCESS);
    return result;
}

#endif
