#include "runtime/core/hot_calls.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/unwind/memory.h"

#include <stdatomic.h>

/* The kernel's pages lie just below the vDSO. A tick during a try spoils it. */
enum { MOST_PAGES_BELOW = 8, MOST_TRIES = 3 };

static const uint64_t no_words[2];
const volatile uint64_t *tick_words = no_words;

static bool hold(const volatile uint64_t *words, const struct timespec *time)
{
    return words[0] == (uint64_t)time->tv_sec && words[1] == (uint64_t)time->tv_nsec;
}

static const volatile uint64_t *find_words(const struct timespec *time)
{
    uintptr_t page = clock_vdso();
    struct memory memory;

    memory_init(&memory, (struct stack_bounds){0}, 0);
    for (int i = 0; page && i < MOST_PAGES_BELOW; i++) {
        const volatile uint64_t *words = (const uint64_t *)(page -= PAGE_BYTES);

        if (!memory_readable(&memory, page, PAGE_BYTES))
            continue;
        for (size_t at = 0; at + 1 < PAGE_BYTES / sizeof *words; at++)
            if (hold(words + at, time))
                return words + at;
    }
    return NULL;
}

/* In a time namespace the kernel shows another page in that place. */
bool tick_stamp_works(void)
{
    static _Atomic bool has_failed;

    for (int i = 0; i < MOST_TRIES && !has_failed; i++) {
        struct timespec time = clock_coarse();
        const volatile uint64_t *found = tick_words == no_words ? find_words(&time) : NULL;

        if (found)
            tick_words = found;
        if (hold(tick_words, &time))
            return true;
    }
    has_failed = true;
    return false;
}
