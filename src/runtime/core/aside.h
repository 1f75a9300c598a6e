/* Opens files without taking a descriptor number from under the program's other threads. */
#ifndef SONDE_CORE_ASIDE_H
#define SONDE_CORE_ASIDE_H

#include "runtime/export.h"

#include <stdint.h>

/* The process's threads, with those from a raw clone, which libc does not know. 0 without /proc. */
uint64_t kernel_thread_count(void);

typedef long aside_work(void *argument);

/* Runs `work` with all signals blocked, and returns its result or a negative errno. If the process
 * has other threads, it runs in a task of its own with an empty table of descriptors, which takes
 * some tens of microseconds while the caller sleeps. So it must close what it opens, make direct
 * system calls only, and not take /proc/thread-self for the caller's. It shares the caller's stack
 * and thread-local variables. Safe in a signal handler. */
long run_aside(aside_work *work, void *argument) EXPORTED(run_aside);

/* The same, and cheaper, for a caller that knows that it is the only thread. */
long run_alone(aside_work *work, void *argument) EXPORTED(run_alone);

#endif
