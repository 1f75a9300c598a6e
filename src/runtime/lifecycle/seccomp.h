/* Keeps a program's own seccomp filter from killing it for a call of sonde's. */
#ifndef SONDE_LIFECYCLE_SECCOMP_H
#define SONDE_LIFECYCLE_SECCOMP_H

#include "runtime/export.h"

#include <linux/filter.h>

/* Gives up perf events, or the whole recording, if the filter that the caller is about to install
 * may do worse to their calls than fail them. NULL stands for the strict mode. */
void seccomp_make_way(const struct sock_fprog *filter) EXPORTED(seccomp_make_way);

#endif
