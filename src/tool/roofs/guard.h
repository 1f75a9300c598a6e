/* Keeps a second run from changing the files that the first one left. A seccomp filter holds each
 * call that names a file until shadow.h has decided on it. It guards against a
 * program's ordinary work, not against one that means to get by. */
#ifndef SONDE_ROOFS_GUARD_H
#define SONDE_ROOFS_GUARD_H

#include <stdbool.h>

/* Calls `work` on a thread of its own, and guards all processes that it starts. False, without
 * calling it, where the kernel cannot do that: before Linux 5.9, and in some sandboxes. */
bool guard_run(void (*work)(void *), void *context);

#endif
