#include "tool/launch/dither.h"

#include "tool/launch/clock.h"
#include "tool/launch/sidekick.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A little more often than the usual tick. */
enum { LEAST_NAP_US = 1000, NAP_SPREAD_US = 3000, STACK_BYTES = 256 * 1024 };

static struct raw_dither *dither;

static void await_request(uint32_t seen)
{
    syscall(SYS_futex, &dither->requests, FUTEX_WAIT, seen, NULL);
}

static bool move_to(unsigned cpu)
{
    cpu_set_t set[RAW_DITHER_CPU_BITS / CPU_SETSIZE + 1] = {0};

    CPU_SET_S(cpu, sizeof set, set);
    return sched_setaffinity(0, sizeof set, set) == 0;
}

static void *serve_slot(void *data)
{
    const _Atomic uint64_t *slot = data;
    unsigned seed = (unsigned)gettid();

    for (;;) {
        uint32_t seen = dither->requests;
        uint64_t request = *slot;
        if (request > clock_now_ns(CLOCK_MONOTONIC) && move_to(request & RAW_DITHER_CPU_BITS))
            usleep(LEAST_NAP_US + (unsigned)rand_r(&seed) % NAP_SPREAD_US);
        else
            await_request(seen);
    }
    return NULL;
}

/* Gives a thread to each slot that is ever used. */
static _Noreturn void serve(void)
{
    bool is_served[RAW_DITHER_SLOTS] = {0};
    pthread_attr_t small;
    pthread_t thread;

    /* Linux schedules sessions as groups, and this must not queue behind the program's threads. */
    setsid();
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    for (;;) {
        uint32_t seen = dither->requests;
        for (size_t i = 0; i < RAW_DITHER_SLOTS; i++)
            if (dither->slots[i] && !is_served[i])
                is_served[i] =
                    pthread_create(&thread, &small, serve_slot, (void *)&dither->slots[i]) == 0;
        await_request(seen);
    }
}

static bool counts_switches(const struct raw_run *run)
{
    for (uint32_t i = 0; i < run->event_count; i++)
        if (strcasestr(run->events[i].name, "switches"))
            return true;
    return false;
}

pid_t dither_start(struct raw_run *run)
{
    /* Each waking is a context switch of the program's. */
    if (counts_switches(run))
        return 0;
    dither = &run->dither;
    pid_t pid = sidekick_fork("tick-dither", -1);
    if (pid == 0)
        serve();
    dither->is_offered = pid > 0;
    return pid;
}
