#include "runtime/core/ticks.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/kernel_file.h"
#include "runtime/core/once.h"
#include "runtime/core/recording.h"
#include "runtime/core/ticks_x86_64.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

enum {
    SHORTEST_SPAN_NS = 200000,
    /* A rate is kept until the span has grown this much, so that asking twice for a stopped
     * timer gives one answer. No time is then wrong by more than a few microseconds. */
    SPAN_GROWTH = 64,
};

struct reading {
    uint64_t ticks, ns;
};

static _Atomic bool is_chosen;
static bool uses_counter;
static struct reading origin;
static _Atomic double ns_per_tick;
static _Atomic uint64_t next_span_ns;

/* The kernel takes the TSC off this list when it finds that the CPUs' counters disagree. */
static bool kernel_offers_counter(void)
{
    char list[256] = " ";
    long length =
        kernel_file_read("/sys/devices/system/clocksource/clocksource0/available_clocksource", 0,
                         list + 1, sizeof list - sizeof " tsc ");

    for (long i = 0; i < length; i++)
        if (memcmp(list + i, " tsc ", strlen(" tsc ")) == 0)
            return true;
    return false;
}

static bool counter_is_trusted(void)
{
    const char *choice = getenv("SONDE_CLOCK");
    int mode = PR_TSC_ENABLE;

    SYSCALL(prctl, PR_GET_TSC, &mode);
    return !(choice && strcmp(choice, "monotonic") == 0) && mode == PR_TSC_ENABLE &&
           kernel_offers_counter() && counter_is_invariant();
}

/* Both clocks at one moment: the tightest of a few tries. */
static struct reading read_both(void)
{
    struct reading best = {0};
    uint64_t narrowest = UINT64_MAX;

    for (int i = 0; i < 4; i++) {
        uint64_t before = counter_read(), ns = clock_now(), width = counter_read() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct reading){before + width / 2, ns};
        }
    }
    return best;
}

static void choose_clock(void)
{
    clock_init();
    uses_counter = counter_is_trusted();
    if (uses_counter) {
        origin = read_both();
    } else {
        ns_per_tick = 1;
        next_span_ns = UINT64_MAX;
    }
    is_chosen = true;
}

void ticks_init(void)
{
    static struct once once;

    if (!is_chosen)
        run_once(&once, choose_clock);
}

static double rate_until(struct reading now)
{
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}

static void measure_rate(void)
{
    struct reading now;

    do
        now = read_both();
    while (now.ns - origin.ns < SHORTEST_SPAN_NS);
    ns_per_tick = rate_until(now);
    next_span_ns = (now.ns - origin.ns) * SPAN_GROWTH;
}

void ticks_calibrate(void)
{
    if (!is_chosen)
        return;
    if (clock_now() - origin.ns >= next_span_ns)
        measure_rate();
    if (is_recording())
        recording.image->stream.header->region_clock =
            (struct raw_clock){origin.ticks, origin.ns, ns_per_tick};
}

void ticks_mark(void)
{
    struct raw_header *header = recording.image->stream.header;
    struct reading now = uses_counter ? read_both() : origin;

    header->region_clock.origin_ticks = origin.ticks;
    header->region_clock.origin_ns = origin.ns;
    header->trace_ns_per_tick = now.ticks > origin.ticks ? rate_until(now) : 1;
}

uint64_t region_ticks(void)
{
    return region_clock_is_tsc() ? counter_read() : clock_now();
}

double region_seconds_per_tick(void)
{
    ticks_init();
    ticks_calibrate();
    return ns_per_tick * 1e-9;
}

bool region_clock_is_tsc(void)
{
    ticks_init();
    return uses_counter;
}
