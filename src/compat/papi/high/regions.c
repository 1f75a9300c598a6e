/* PAPI_hl_region_begin and its kin. */
#include "compat/papi/events.h"
#include "compat/papi/high/enter.h"
#include "compat/papi/high/output.h"
#include "runtime/core/once.h"
#include "runtime/core/recording.h"
#include "runtime/regions/native.h"

#include <papi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_BYTES = 1024, BLOCK_BYTES_MOST = 1 << 20, SLIPS_TOLD_MOST = 10 };

static struct once once;
static pthread_key_t exit_key;
static bool has_exit_key;
static struct high_log *_Atomic logs; /* in order of first use */
static _Thread_local struct high_log *own_log;

static void release_counters(void *context)
{
    struct high_log *log = context;
    int saved_errno = errno;

    counter_set_destroy(log->set);
    log->set = NULL;
    errno = saved_errno;
}

/* The parent reports its own regions. */
static void follow_fork(void)
{
    logs = own_log = NULL;
}

static void write_report(void)
{
    high_output_write(logs);
}

static void initialize(void)
{
    high_settings_read();
    if (high_settings.is_off)
        return;
    papi_enter_high_level();
    high_output_prepare();
    has_exit_key = pthread_key_create(&exit_key, release_counters) == 0;
    pthread_atfork(NULL, NULL, follow_fork);
    if (atexit(write_report) != 0)
        high_warn("atexit failed, so no report will be written");
}

static bool is_off(void)
{
    int saved_errno = errno;

    run_once(&once, initialize);
    errno = saved_errno;
    return high_settings.is_off;
}

/* A slip in a loop would flood stderr. */
static bool may_tell_slip(void)
{
    static _Atomic int told;

    return told < SLIPS_TOLD_MOST && told++ < SLIPS_TOLD_MOST;
}

static struct high_log *add_log(void)
{
    struct high_log *log = calloc(1, sizeof *log), *found = NULL;

    if (!log)
        return NULL;
    for (struct high_log *_Atomic *end = &logs; !atomic_compare_exchange_strong(end, &found, log);
         found = NULL)
        end = &found->next;
    return log;
}

static int start_counters(struct high_log *log)
{
    struct counter_problem problem;
    int error = 0;

    if (!(log->set = counter_set_create()))
        return PAPI_ENOMEM;
    for (size_t i = 0; i < high_settings.event_count && !error; i++)
        error = counter_set_add(log->set, &high_settings.events[i].event, &problem);
    if (!error && high_settings.event_count)
        error = counter_set_start(log->set, &problem);
    if (error) {
        if (may_tell_slip())
            high_warn("this thread cannot count the events: %s", problem.reason);
        release_counters(log);
        return papi_fail_with("PAPI_EVENTS", &problem);
    }
    if (has_exit_key)
        pthread_setspecific(exit_key, log);
    return PAPI_OK;
}

static int join(void)
{
    int saved_errno = errno;

    if (!own_log)
        own_log = add_log();
    int result = own_log ? start_counters(own_log) : PAPI_ENOMEM;
    errno = saved_errno;
    return result;
}

static bool add_block(struct high_log *log, size_t least)
{
    size_t bytes = log->block_bytes ? 2 * log->block_bytes : FIRST_BLOCK_BYTES;
    int saved_errno = errno;

    log->block_bytes = bytes < BLOCK_BYTES_MOST ? bytes : BLOCK_BYTES_MOST;
    bytes = least > log->block_bytes ? least : log->block_bytes;
    log->spare = malloc(bytes);
    log->spare_bytes = log->spare ? bytes : 0;
    errno = saved_errno;
    return log->spare;
}

/* Memory that lasts for good, or NULL. */
static void *take(struct high_log *log, size_t bytes)
{
    bytes = (bytes + 7) & ~(size_t)7;
    if (bytes > log->spare_bytes && !add_block(log, bytes))
        return NULL;
    log->spare += bytes;
    log->spare_bytes -= bytes;
    return log->spare - bytes;
}

static int read_events(struct high_log *log, int64_t *sample)
{
    int error = high_settings.event_count ? counter_set_read(log->set, sample + SAMPLE_EVENTS) : 0;

    if (error && may_tell_slip())
        high_warn("the events cannot be read: %s", counter_read_failure(error));
    return error ? papi_error_of(error) : PAPI_OK;
}

static int64_t subtract_doubles(int64_t later, int64_t earlier)
{
    union {
        int64_t bits;
        double real;
    } a = {later}, b = {earlier};

    a.real -= b.real;
    return a.bits;
}

/* What the open region has counted so far. `result` may be its own sample. */
static int measure(struct high_log *log, const struct high_region *region, int64_t *result)
{
    int64_t now[SAMPLE_EVENTS + COUNTER_SET_MOST];
    int64_t ticks = (int64_t)region_ticks() - region->sample[SAMPLE_TICKS];
    size_t count = high_settings.event_count;
    /* An ending thread may have given its counters back. */
    int status = log->set ? read_events(log, now) : PAPI_EMISC;

    if (status != PAPI_OK)
        return status;
    uint64_t scaled = counter_set_scaled(log->set);
    if (scaled)
        log->scaled |= scaled;
    result[SAMPLE_TICKS] = ticks > 0 ? ticks : 0;
    for (size_t i = 0; i < count; i++) {
        const struct high_event *chosen = &high_settings.events[i];
        int64_t value = now[SAMPLE_EVENTS + i], start = region->sample[SAMPLE_EVENTS + i];
        if (!chosen->is_instant)
            value = chosen->event.value == COUNTER_DOUBLE_BITS
                        ? subtract_doubles(value, start)
                        : (int64_t)((uint64_t)value - (uint64_t)start);
        result[SAMPLE_EVENTS + i] = value;
    }
    return PAPI_OK;
}

PUBLIC int PAPI_hl_region_begin(const char *name)
{
    int status;

    if (!name)
        return PAPI_EINVAL;
    if (!own_log || !own_log->set) {
        if (is_off())
            return PAPI_OK;
        if ((status = join()) != PAPI_OK)
            return status;
    }
    struct high_log *log = own_log;
    size_t name_bytes = strlen(name) + 1;
    struct high_region *region = take(log, sizeof *region + high_sample_bytes() + name_bytes);
    if (!region)
        return PAPI_ENOMEM;
    *region =
        (struct high_region){.parent = log->open, .number = log->last ? log->last->number + 1 : 0};
    memcpy(high_region_name(region), name, name_bytes);
    if (recording.image)
        region_begin(name, &native_rules);
    if ((status = read_events(log, region->sample)) != PAPI_OK) {
        if (recording.image)
            region_end(name, &native_rules);
        return status;
    }
    *(log->last ? &log->last->next : &log->first) = region;
    log->last = region;
    atomic_store_explicit(&log->open, region, memory_order_release);
    region->sample[SAMPLE_TICKS] = (int64_t)region_ticks();
    return PAPI_OK;
}

/* The innermost open region, if it has this name. */
static struct high_region *open_region(const char *name)
{
    struct high_region *region = own_log ? own_log->open : NULL;

    return region && name && strcmp(high_region_name(region), name) == 0 ? region : NULL;
}

static int refuse(const char *call, const char *name)
{
    const struct high_region *open = own_log ? own_log->open : NULL;

    if (!name)
        return PAPI_EINVAL;
    if (is_off())
        return PAPI_OK;
    if (!may_tell_slip())
        return PAPI_EMISC;
    if (open)
        high_warn("%s(\"%s\"): the innermost open region is \"%s\"", call, name,
                  high_region_name(open));
    else
        high_warn("%s(\"%s\"): this thread has no open region", call, name);
    return PAPI_EMISC;
}

PUBLIC int PAPI_hl_read(const char *name)
{
    struct high_region *region = open_region(name);

    if (!region)
        return refuse(__func__, name);
    struct high_read *read = take(own_log, sizeof *read + high_sample_bytes());
    int status = read ? measure(own_log, region, read->sample) : PAPI_ENOMEM;
    if (status != PAPI_OK)
        return status;
    struct high_read *before = region->latest_read ? region->latest_read : read;
    read->next = region->latest_read ? before->next : read;
    region->latest_read = before->next = read;
    return PAPI_OK;
}

PUBLIC int PAPI_hl_region_end(const char *name)
{
    struct high_region *region = open_region(name);
    struct high_log *log = own_log;

    if (!region)
        return refuse(__func__, name);
    int status = measure(log, region, region->sample);
    if (status != PAPI_OK)
        return status;
    if (recording.image)
        region_end(name, &native_rules);
    if (!region->parent)
        atomic_store_explicit(&log->settled_count, log->last->number + 1, memory_order_release);
    atomic_store_explicit(&log->open, region->parent, memory_order_release);
    return PAPI_OK;
}

PUBLIC int PAPI_hl_stop(void)
{
    if (!own_log || !own_log->set)
        return high_settings.is_off ? PAPI_OK : PAPI_ENOEVNT;
    if (own_log->open) {
        if (may_tell_slip())
            high_warn("%s: \"%s\" is still open", __func__, high_region_name(own_log->open));
        return PAPI_EMISC;
    }
    release_counters(own_log);
    return PAPI_OK;
}
