/* Signal sets as the kernel takes them. */
#ifndef SONDE_SAMPLER_SIGNAL_SET_H
#define SONDE_SAMPLER_SIGNAL_SET_H

#include "common/base/syscall.h"
#include "runtime/sampler/sampler.h"

#define SIGNAL_BIT(number) (1UL << ((number)-1))
#define SAMPLE_BIT SIGNAL_BIT(SAMPLE_SIGNAL)

/* The word of a sigset_t that holds all of Linux's signals. */
#define SIGNAL_BITS(set) ((set)->__val[0])

/* Changes the caller's real mask; returns what it was. */
static inline unsigned long change_real_mask(int how, unsigned long bits)
{
    unsigned long before = 0;

    SYSCALL(rt_sigprocmask, how, &bits, &before, sizeof bits);
    return before;
}

#endif
