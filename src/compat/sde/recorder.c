/* Recorders: growing series, with their count and quartiles. */
#include "compat/sde/store.h"

#include <stdatomic.h>

enum { STATISTICS = 6, FIRST_CAPACITY = 64 };

/* The count, and then the quartiles in order. */
static const char *const suffixes[STATISTICS] = {":CNT", ":MIN", ":Q1", ":MED", ":Q3", ":MAX"};

struct recorder {
    struct store store;
    papi_sde_cmpr_fptr_t compare; /* NULL once it is withdrawn */
    bool is_open;
    size_t size, capacity;
    _Atomic size_t count;
    char *series;
    char *sorted; /* a copy of the first `sorted_count` */
    size_t sorted_count;
    struct statistic {
        struct recorder *recorder;
        struct sde_event *event;
    } statistics[STATISTICS];
};

static long long copy_of(const void *bytes, size_t size)
{
    void *copy = malloc(size ? size : 1);

    return (intptr_t)(copy && size ? memcpy(copy, bytes, size) : copy);
}

static long long read_series(void *argument)
{
    struct recorder *recorder = argument;

    pthread_mutex_lock(&recorder->store.lock);
    long long copy = copy_of(recorder->series, recorder->count * recorder->size);
    pthread_mutex_unlock(&recorder->store.lock);
    return copy;
}

/* Takes no lock: an overflow's timer may ask. */
static long long read_count(void *argument)
{
    return (long long)((struct statistic *)argument)->recorder->count;
}

/* Whether `sorted` is up to date and not empty. */
static bool sort(struct recorder *recorder)
{
    size_t count = recorder->count;

    if (recorder->sorted_count != count && recorder->compare) {
        char *sorted = realloc(recorder->sorted, count * recorder->size);

        if (!sorted)
            return false;
        recorder->sorted = memcpy(sorted, recorder->series, count * recorder->size);
        recorder->sorted_count = count;
        qsort(sorted, count, recorder->size, recorder->compare);
    }
    return count && recorder->sorted_count == count;
}

static long long read_quartile(void *argument)
{
    const struct statistic *statistic = argument;
    struct recorder *recorder = statistic->recorder;
    size_t quarters = (size_t)(statistic - recorder->statistics) - 1;
    long long copy = 0;

    pthread_mutex_lock(&recorder->store.lock);
    if (sort(recorder)) {
        size_t index = quarters == 4 ? recorder->count - 1 : recorder->count * quarters / 4;

        copy = copy_of(recorder->sorted + index * recorder->size, recorder->size);
    }
    pthread_mutex_unlock(&recorder->store.lock);
    return copy;
}

static void empty(struct recorder *recorder)
{
    free(recorder->series);
    free(recorder->sorted);
    recorder->series = recorder->sorted = NULL;
    recorder->count = recorder->sorted_count = recorder->capacity = 0;
}

/* The comparator may be about to be unloaded, so the series is sorted a last time. */
static void leave(void *argument, bool is_needed)
{
    struct recorder *recorder = argument;
    bool needs_order = false;

    for (size_t i = 0; i < STATISTICS; i++) {
        bool is_wanted = sde_is_wanted(recorder->statistics[i].event);

        sde_withdraw(recorder->statistics[i].event);
        is_needed |= is_wanted;
        needs_order |= is_wanted && i > 0;
    }
    pthread_mutex_lock(&recorder->store.lock);
    if (!is_needed)
        empty(recorder);
    else if (needs_order)
        sort(recorder);
    recorder->compare = NULL;
    recorder->is_open = false;
    pthread_mutex_unlock(&recorder->store.lock);
}

static void publish(papi_handle_t library, struct sde_event *event, struct recorder *recorder,
                    papi_sde_cmpr_fptr_t compare, const void *origin)
{
    struct sde_definition definition = {.kind = SDE_STORE,
                                        .type = SDE_POINTER,
                                        .is_instant = true,
                                        .address = recorder,
                                        .read = read_series,
                                        .leave = leave,
                                        .origin = origin};

    library_publish(library, event, definition);
    definition.leave = NULL;
    for (size_t i = 0; i < (compare ? STATISTICS : 1); i++) {
        definition.type = i ? SDE_POINTER : SDE_INTEGER;
        definition.read = i ? read_quartile : read_count;
        definition.address = &recorder->statistics[i];
        library_publish(library, recorder->statistics[i].event, definition);
    }
}

static bool is_ready_made(papi_sde_cmpr_fptr_t compare)
{
    return compare == papi_sde_compare_long_long || compare == papi_sde_compare_int ||
           compare == papi_sde_compare_double || compare == papi_sde_compare_float;
}

int papi_sde_create_recorder(papi_handle_t library, const char *name, size_t size,
                             papi_sde_cmpr_fptr_t compare, void **handle)
{
    struct sde_event *event, *statistics[STATISTICS];

    if (handle)
        *handle = NULL;
    if (!library_is_on(library))
        return SDE_OK;
    int code = size ? library_event(library, name, "", &event) : SDE_EINVAL;
    for (size_t i = 0; i < STATISTICS && code == SDE_OK; i++)
        code = library_event(library, name, suffixes[i], &statistics[i]);
    if (code != SDE_OK)
        return code;
    struct recorder *recorder = store_make(event, read_series, sizeof *recorder);
    if (!recorder)
        return SDE_ENOMEM;
    if (recorder->is_open && (recorder->size != size || recorder->compare != compare))
        sde_withdraw(event);

    pthread_mutex_lock(&recorder->store.lock);
    if (!recorder->is_open) {
        empty(recorder);
        for (size_t i = 0; i < STATISTICS; i++)
            recorder->statistics[i] = (struct statistic){recorder, statistics[i]};
        recorder->size = size;
        recorder->compare = compare;
        recorder->is_open = true;
    }
    pthread_mutex_unlock(&recorder->store.lock);
    publish(library, event, recorder, compare,
            is_ready_made(compare) ? NULL : (const void *)compare);
    if (handle)
        *handle = event;
    return SDE_OK;
}

static int append(struct recorder *recorder, size_t size, const void *value)
{
    size_t count = recorder->count;

    if (!recorder->is_open || size != recorder->size || !value)
        return SDE_EINVAL;
    if (count == recorder->capacity) {
        size_t capacity = count ? 2 * count : FIRST_CAPACITY;
        char *series = reallocarray(recorder->series, capacity, size);

        if (!series)
            return SDE_ENOMEM;
        recorder->series = series;
        recorder->capacity = capacity;
    }
    memcpy(recorder->series + count * size, value, size);
    atomic_store_explicit(&recorder->count, count + 1, memory_order_relaxed);
    return SDE_OK;
}

static int reset(struct recorder *recorder, size_t size, const void *value)
{
    (void)size, (void)value;
    empty(recorder);
    return SDE_OK;
}

typedef int change(struct recorder *recorder, size_t size, const void *value);

static inline int apply(change *action, void *handle, size_t size, const void *value)
{
    if (!library_of_event_is_on(handle))
        return SDE_OK;
    struct recorder *recorder = store_of(handle, read_series);
    if (!recorder)
        return SDE_EINVAL;
    pthread_mutex_lock(&recorder->store.lock);
    int code = action(recorder, size, value);
    pthread_mutex_unlock(&recorder->store.lock);
    return code;
}

int papi_sde_record(void *handle, size_t size, const void *value)
{
    return apply(append, handle, size, value);
}

int papi_sde_reset_recorder(void *handle)
{
    return apply(reset, handle, 0, NULL);
}

#define COMPARATOR(name, type)                                        \
    int papi_sde_compare_##name(const void *left, const void *right)  \
    {                                                                 \
        type one = *(const type *)left, other = *(const type *)right; \
        return (one > other) - (one < other);                         \
    }

COMPARATOR(long_long, long long)
COMPARATOR(int, int)
COMPARATOR(double, double)
COMPARATOR(float, float)
