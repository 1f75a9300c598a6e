/* Random phases, which keep the samples of like threads out of step. */
#ifndef SONDE_SAMPLER_CHANCE_H
#define SONDE_SAMPLER_CHANCE_H

#include "common/base/hash.h"
#include "runtime/core/clock.h"
#include "runtime/core/thread.h"

static inline uint64_t chance_below(const struct thread *thread, uint64_t bound)
{
    return hash_number(clock_now() ^ (uint64_t)thread->tid << 40) % bound;
}

#endif
