/* How the time of something that happens very often is estimated.
 *
 * One call in so many, its weight, is chosen at random and timed. Around the others only the
 * kernel's tick stamp is looked at. A call's span runs from the thread's last reading of the clock
 * to the call's end, and sorts it into one of two kinds:
 *
 * - A short span. Chosen calls stand for all of these, so none adds more than 16 ms.
 * - A long span. A chosen call stands only for itself. Another is noticed if a tick falls into it,
 *   which is certain for a call of a tick or more, and else as likely as the call is long.
 *
 * A call that follows a tick is always timed, so that a span holds little but its own call. */
#ifndef SONDE_CORE_HOT_CALLS_H
#define SONDE_CORE_HOT_CALLS_H

#include "runtime/export.h"

#include <stdbool.h>
#include <stdint.h>

enum { MOST_HOT_WEIGHT = 64, HOT_SHORT_SPAN_NS = 250000 };

/* The two words of CLOCK_MONOTONIC_COARSE, in the page that the kernel shares with every process.
 * Asking the vDSO for them would cost as much as timing the call. */
extern const volatile uint64_t *tick_words EXPORTED(tick_words);

/* It changes at each of the scheduler's ticks, once tick_stamp_works has said so. */
static inline uint64_t tick_stamp(void)
{
    return tick_words[0] + tick_words[1];
}

/* Looks for the words at first, and checks them each time. If false, all calls must be timed. */
bool tick_stamp_works(void);

/* A number below `count`. Any value may start the state. */
static inline uint32_t random_below(uint64_t *state, uint32_t count)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)((*state >> 32) * count >> 32);
}

/* How many calls to pass over before the next is chosen, to stand for `weight`. */
static inline uint32_t hot_skips(uint64_t *state, uint32_t weight)
{
    return random_below(state, 2 * weight - 1);
}

/* The time to enter for a call that was not timed, and into which a tick fell; in any one unit. */
static inline uint64_t hot_time_of_ticked(uint64_t span, uint64_t short_span, uint64_t tick)
{
    return span <= short_span ? 0 : span > tick ? span : tick;
}

#endif
