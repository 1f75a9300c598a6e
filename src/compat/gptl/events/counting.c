#include "compat/gptl/events/counting.h"

#include "compat/gptl/messages.h"
#include "compat/gptl/state.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#define CALL "counting events"

/* The meter's values. The first grows over any call whose counts are not whole. */
enum { BREAKS, COUNTS };

static _Thread_local struct {
    struct counter_set *set; /* NULL after a failure */
    uint32_t session;        /* that the set is for */
    int64_t breaks;
    bool is_reading; /* a program's counter may call instrumented code */
} own;

static pthread_key_t exit_key;
static bool has_exit_key;
static int place;
static _Atomic uint64_t scaled;

static void release(void *unused)
{
    (void)unused;
    counter_set_destroy(own.set);
    own.set = NULL;
    own.session = 0;
}

static void start_thread(void)
{
    struct counter_problem problem;

    release(NULL);
    own.session = gptl.session;
    own.breaks++;
    own.set = gptl_choice_open(&problem);
    if (own.set && counter_set_start(own.set, &problem) == 0) {
        if (has_exit_key)
            pthread_setspecific(exit_key, &own);
        return;
    }
    counter_set_destroy(own.set);
    own.set = NULL;
    gptl_warn(CALL, "this thread cannot count: %s", problem.reason);
}

static bool read_set(int64_t *counts)
{
    if (own.session != gptl.session)
        start_thread();
    int error = own.set ? counter_set_read(own.set, counts) : 0;
    if (error == -ESTALE) { /* in a forked child */
        start_thread();
        error = own.set ? counter_set_read(own.set, counts) : 0;
    }
    if (error)
        gptl_warn(CALL, "the counters cannot be read: %s", counter_read_failure(error));
    if (!own.set || error)
        return false;
    uint64_t now_scaled = counter_set_scaled(own.set);
    if (now_scaled & ~scaled)
        scaled |= now_scaled;
    return true;
}

static void read_meter(const struct region_meter *meter, int64_t *values)
{
    int saved_errno = errno;
    bool is_read = false;

    if (!own.is_reading) {
        own.is_reading = true;
        is_read = read_set(values + COUNTS);
        own.is_reading = false;
    }
    errno = saved_errno;
    if (is_read) {
        values[BREAKS] = own.breaks;
        return;
    }
    memset(values, 0, meter->count * sizeof *values);
    values[BREAKS] = own.breaks + 1; /* above every earlier reading, and below every later one */
    own.breaks += 2;
}

bool gptl_counting_begin(void)
{
    static struct region_meter meter = {.read = read_meter};

    if (!gptl_choice.counter_count)
        return true;
    has_exit_key = has_exit_key || pthread_key_create(&exit_key, release) == 0;
    scaled = 0;
    meter.count = COUNTS + (unsigned)gptl_choice.counter_count;
    place = gptl_meter_add(&meter);
    return place >= 0;
}

void gptl_counting_end(void)
{
    int saved_errno = errno;

    release(NULL);
    gptl_choice_reset();
    errno = saved_errno;
}

const int64_t *gptl_counts(const struct gptl_totals *totals)
{
    const int64_t *values = totals->metered + place;

    return gptl_choice.counter_count && values[BREAKS] ? NULL : values + COUNTS;
}

double gptl_event_value(const struct gptl_event *event, const int64_t *counts)
{
    double divisor = event->divisor < 0 ? 1 : (double)counts[event->divisor];

    return divisor != 0 ? (double)counts[event->counter] / divisor : 0;
}

bool gptl_counter_was_scaled(int counter)
{
    return scaled >> counter & 1;
}
