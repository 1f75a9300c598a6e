/* As without_perf, but the filter kills the caller, as systemd's SystemCallFilter does. */
#include <linux/seccomp.h>

#undef SECCOMP_RET_ERRNO
#define SECCOMP_RET_ERRNO SECCOMP_RET_KILL_PROCESS

#include "without_perf.c" /* NOLINT(bugprone-suspicious-include) */
