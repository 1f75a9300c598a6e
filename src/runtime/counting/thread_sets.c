#include "runtime/counting/thread_sets.h"

#include "common/base/bulky.h"
#include "common/base/limit_share.h"
#include "common/base/syscall.h"
#include "runtime/core/recording.h"
#include "runtime/counters/source.h"

#include <errno.h>
#include <string.h>

/* A perf event locks up to two pages. All threads together may take the rest of perf's own
 * allowance, which is this many events, and a share of the program's limit. */
enum { FREE_EVENTS_PER_CPU = 8, EVENT_BYTES = 2 * PAGE_BYTES };

extern const struct counter_source usage_source;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizer's name */
void __tsan_init(void) __attribute__((weak, visibility("default")));

BULKY static struct counter_event events[RAW_MOST_EVENTS];
static int find_errors[RAW_MOST_EVENTS];
static struct {
    uint32_t count, indexes[RAW_MOST_EVENTS];
} members[SETS];
static _Atomic uint64_t held_events;

/* The kernel's plain accounts come first: they serve any number of threads. */
static int find(const struct raw_event *asked, struct counter_event *event)
{
    struct counter_problem problem;

    *event = (struct counter_event){.unit = asked->unit,
                                    .label = COUNTER_KERNEL,
                                    .is_instant = asked->is_level,
                                    .source = &usage_source};
    strcpy(event->name, asked->name);
    if (asked->source == RAW_EVENT_KERNEL && usage_source.find(asked->name, event, &problem) == 0)
        return 0;
    if (recording.run->is_perf_fatal)
        return -EPERM;
    /* The loader has yet to start ThreadSanitizer, whose stand-ins for libc's calls would crash. */
    if (__tsan_init)
        __tsan_init();
    int status = counter_find(asked->name, event, NULL);
    /* An estimate must not be added to what other processes really counted. */
    if (status == 0 && (event->label == COUNTER_ESTIMATE) != (asked->source == RAW_EVENT_ESTIMATE))
        return -ENODEV;
    return status;
}

void thread_sets_init(void)
{
    for (uint32_t i = 0; i < recording.run->event_count; i++) {
        const struct raw_event *asked = &recording.run->events[i];

        if (asked->source == RAW_EVENT_PROGRAM || (find_errors[i] = -find(asked, &events[i])))
            continue;
        bool is_plain = events[i].source == &usage_source || events[i].label == COUNTER_ESTIMATE;
        int set = events[i].label == COUNTER_EXACT ? SET_EXACT : is_plain ? SET_PLAIN : SET_PERF;
        members[set].indexes[members[set].count++] = i;
    }
}

static uint64_t perf_events_of(int set)
{
    return set == SET_PERF ? members[set].count : 0;
}

static int open_set(struct counter_set **opened, int set)
{
    struct counter_set *counters = counter_set_create();
    int status = counters ? 0 : -ENOMEM;

    if (counters)
        counter_set_shun_descriptors(counters);
    for (uint32_t i = 0; i < members[set].count && status == 0; i++)
        status = counter_set_add(counters, &events[members[set].indexes[i]], NULL);
    if (status == 0 && (status = counter_set_start(counters, NULL)) == 0)
        *opened = counters;
    else
        counter_set_destroy(counters);
    return status;
}

static uint64_t most_perf_events(void)
{
    return FREE_EVENTS_PER_CPU * recording.run->cpus + share_of_limit(RLIMIT_MEMLOCK) / EVENT_BYTES;
}

static int open_within_budget(struct counter_set **opened, int set)
{
    uint64_t needed = perf_events_of(set);

    if (needed && recording.run->is_perf_fatal)
        return -EPERM;
    uint64_t held = atomic_fetch_add(&held_events, needed) + needed;
    int status = needed && held > most_perf_events() ? -ENOMEM : open_set(opened, set);
    if (status != 0)
        held_events -= needed;
    return status;
}

void thread_sets_open(struct thread_sets *sets)
{
    for (int set = 0; set < SETS; set++)
        sets->errors[set] = members[set].count ? -open_within_budget(&sets->sets[set], set) : 0;
}

void thread_sets_close(struct thread_sets *sets)
{
    for (int set = 0; set < SETS; set++) {
        struct counter_set *counters = sets->sets[set];

        sets->sets[set] = NULL;
        if (!counters || (perf_events_of(set) && recording.run->is_perf_fatal))
            continue;
        counter_set_destroy(counters);
        held_events -= perf_events_of(set);
    }
}

static void read_set(struct thread_sets *sets, int set, struct raw_count *counts)
{
    struct counter_set *counters = sets->sets[set];
    int64_t values[RAW_MOST_EVENTS];
    int error = sets->errors[set];

    if (perf_events_of(set) && recording.run->is_perf_fatal)
        error = EPERM;
    else if (counters)
        error = -counter_set_read(counters, values);
    for (uint32_t i = 0; i < members[set].count; i++) {
        struct raw_count *count = &counts[members[set].indexes[i]];

        count->error = error;
        if (!counters || error)
            continue;
        count->value = values[i];
        count->flags =
            RAW_COUNT_KNOWN | (counter_set_scaled(counters) >> i & 1 ? RAW_COUNT_SCALED : 0);
    }
}

void thread_sets_read(struct thread_sets *sets, struct raw_count *counts)
{
    for (uint32_t i = 0; i < recording.run->event_count; i++)
        counts[i] = (struct raw_count){.error = find_errors[i]};
    for (int set = 0; set < SETS; set++)
        read_set(sets, set, counts);
}
