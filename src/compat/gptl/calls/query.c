/* The calls that look timers up by name or number. */
#include "compat/gptl/events/counting.h"
#include "compat/gptl/messages.h"
#include "compat/gptl/state.h"
#include "compat/gptl/threads.h"
#include "compat/gptl/timers.h"

#include <limits.h>
#include <string.h>

/* Each of these helpers has given the error if it returns false. */

static bool may_ask(const char *call, const char *name, bool has_results)
{
    if (!gptl_is_ready(call))
        return false;
    if (name && has_results)
        return true;
    gptl_null_error(call);
    return false;
}

static bool look_up(const char *call, const char *name, int t, struct gptl_totals *totals)
{
    int index = gptl_thread_chosen(call, t);

    if (index < 0)
        return false;
    if (gptl_totals_of(name, index, totals))
        return true;
    gptl_error(call, "thread %d has no timer \"%s\"", index, name);
    return false;
}

static bool has_wall(const char *call)
{
    return gptl_option(GPTLwall) || !gptl_error(call, "the option GPTLwall is off");
}

static bool is_thread_zero(const char *call)
{
    return gptl_thread_index() == 0 || !gptl_error(call, "only thread 0 may call it");
}

/* Finds the greatest and the sum of the threads' times. */
static bool look_up_everywhere(const char *call, const char *name, uint64_t *greatest,
                               uint64_t *sum)
{
    bool is_found = false;

    *greatest = *sum = 0;
    for (int index = 0; index < gptl_thread_count(); index++) {
        struct gptl_totals totals;
        is_found |= gptl_totals_of(name, index, &totals);
        *greatest = totals.ticks > *greatest ? totals.ticks : *greatest;
        *sum += totals.ticks;
    }
    return is_found || !gptl_error(call, "no thread has a timer \"%s\"", name);
}

static bool read_thread(const char *call, int t, struct gptl_thread *thread)
{
    int index = gptl_thread_chosen(call, t);

    if (index < 0)
        return false;
    if (gptl_thread_read(thread, index))
        return true;
    gptl_thread_free(thread);
    gptl_error(call, "there is no memory to list the timers");
    return false;
}

static bool has_counts(const char *call, const char *name, const struct gptl_totals *totals)
{
    return gptl_counts(totals) ||
           !gptl_error(call, "the events were not counted through every call of \"%s\"", name);
}

static int copy_counts(const char *call, const char *name, const struct gptl_totals *totals,
                       long long *counters, int most)
{
    if (most > 0 && !has_counts(call, name, totals))
        return -1;
    for (int i = 0; i < most && i < gptl_choice.counter_count; i++)
        counters[i] = gptl_counts(totals)[i];
    return 0;
}

static int calls_of(const struct gptl_totals *totals)
{
    return totals->calls < INT_MAX ? (int)totals->calls : INT_MAX;
}

PUBLIC int GPTLquery(const char *name, int t, int *count, int *is_running, double *wall,
                     double *usr, double *sys, long long *counters, int most_counters)
{
    struct gptl_totals totals;

    if (!may_ask(__func__, name, count && is_running && wall && usr && sys) ||
        !look_up(__func__, name, t, &totals))
        return -1;
    *count = calls_of(&totals);
    *is_running = totals.is_running;
    *wall = (double)totals.ticks * gptl_seconds_per_tick();
    *usr = gptl_user_seconds(totals.metered);
    *sys = gptl_system_seconds(totals.metered);
    return counters ? copy_counts(__func__, name, &totals, counters, most_counters) : 0;
}

PUBLIC int GPTLquerycounters(const char *name, int t, long long *counters)
{
    struct gptl_totals totals;

    if (!may_ask(__func__, name, counters) || !look_up(__func__, name, t, &totals))
        return -1;
    if (!gptl_choice.counter_count)
        return gptl_error(__func__, "no event was switched on with GPTLsetoption");
    return copy_counts(__func__, name, &totals, counters, INT_MAX);
}

PUBLIC int GPTLget_eventvalue(const char *name, const char *event_name, int t, double *value)
{
    struct gptl_totals totals;
    struct gptl_event event;

    if (!may_ask(__func__, name, event_name && value) || !look_up(__func__, name, t, &totals) ||
        !gptl_event_find(__func__, event_name, &event) || !has_counts(__func__, name, &totals))
        return -1;
    *value = gptl_event_value(&event, gptl_counts(&totals));
    return 0;
}

PUBLIC int GPTLget_wallclock(const char *name, int t, double *seconds)
{
    struct gptl_totals totals;

    if (!may_ask(__func__, name, seconds) || !has_wall(__func__) ||
        !look_up(__func__, name, t, &totals))
        return -1;
    *seconds = (double)totals.ticks * gptl_seconds_per_tick();
    return 0;
}

PUBLIC int GPTLget_wallclock_latest(const char *name, int t, double *seconds)
{
    struct gptl_totals totals;

    if (!may_ask(__func__, name, seconds) || !has_wall(__func__) ||
        !look_up(__func__, name, t, &totals))
        return -1;
    *seconds = (double)totals.latest_ticks * gptl_seconds_per_tick();
    return 0;
}

PUBLIC int GPTLget_count(const char *name, int t, int *count)
{
    struct gptl_totals totals;

    if (!may_ask(__func__, name, count) || !look_up(__func__, name, t, &totals))
        return -1;
    *count = calls_of(&totals);
    return 0;
}

PUBLIC int GPTLget_threadwork(const char *name, double *greatest, double *imbalance)
{
    uint64_t most, sum;

    if (!may_ask(__func__, name, greatest && imbalance) || !has_wall(__func__) ||
        !is_thread_zero(__func__) || !look_up_everywhere(__func__, name, &most, &sum))
        return -1;
    double tick = gptl_seconds_per_tick();
    *greatest = (double)most * tick;
    *imbalance = ((double)most - (double)sum / gptl_team_size()) * tick;
    return 0;
}

PUBLIC int GPTLreset_timer(const char *name)
{
    uint64_t most, sum;

    if (!may_ask(__func__, name, true) || !is_thread_zero(__func__) ||
        !look_up_everywhere(__func__, name, &most, &sum))
        return -1;
    regions_reset(name, false);
    return 0;
}

PUBLIC int GPTLget_nregions(int t, int *count)
{
    struct gptl_thread thread;

    if (!may_ask(__func__, "", count) || !read_thread(__func__, t, &thread))
        return -1;
    *count = (int)thread.timer_count;
    gptl_thread_free(&thread);
    return 0;
}

PUBLIC int GPTLget_regionname(int t, int number, char *name, int size)
{
    struct gptl_thread thread;

    if (!may_ask(__func__, "", name) || !read_thread(__func__, t, &thread))
        return -1;
    size_t count = thread.timer_count;
    const char *found = number >= 0 && (size_t)number < count ? thread.timers[number].name : NULL;
    gptl_thread_free(&thread);
    if (!found)
        return gptl_error(__func__, "there is no timer %d among the thread's %zu", number, count);
    if (size < 0)
        return gptl_error(__func__, "the buffer's size is %d", size);
    size_t bytes = strlen(found) + 1;
    memcpy(name, found, bytes < (size_t)size ? bytes : (size_t)size);
    return 0;
}
