/* The system calls by which a program can reach the sampling signal past glibc's guard. Each takes
 * the kernel's arguments, and returns 0 or a negative errno. */
#ifndef SONDE_SAMPLER_RAW_CALLS_H
#define SONDE_SAMPLER_RAW_CALLS_H

#include "runtime/export.h"

#include <stddef.h>

long raw_calls_sigaction(int number, const void *action, void *old, size_t mask_size)
    EXPORTED(raw_calls_sigaction);
long raw_calls_sigprocmask(int how, const unsigned long *set, unsigned long *old, size_t size)
    EXPORTED(raw_calls_sigprocmask);

#endif
