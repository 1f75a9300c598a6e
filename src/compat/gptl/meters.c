#include "compat/gptl/meters.h"

#include <sys/resource.h>
#include <time.h>

static struct {
    const struct region_meter *meter;
    int slot;
    unsigned place;
} added[REGION_METERS];
static unsigned added_count, place_count;
static int cpu_place = -1;

int gptl_meter_add(const struct region_meter *meter)
{
    int slot = place_count + meter->count <= GPTL_METERED_MOST ? region_meter_add(meter) : -1;

    if (slot < 0)
        return -1;
    added[added_count].meter = meter;
    added[added_count].slot = slot;
    added[added_count].place = place_count;
    place_count += meter->count;
    return (int)added[added_count++].place;
}

void gptl_meters_remove(void)
{
    while (added_count > 0)
        region_meter_remove(added[--added_count].slot);
    place_count = 0;
    cpu_place = -1;
}

void gptl_meters_gather(const struct region *node, int64_t *metered)
{
    for (unsigned i = 0; i < added_count; i++)
        for (unsigned value = 0; value < added[i].meter->count; value++)
            metered[added[i].place + value] += region_metered(node, added[i].slot, value);
}

void gptl_meters_try(void)
{
    int64_t values[GPTL_METERED_MOST];

    for (unsigned i = 0; i < added_count; i++)
        added[i].meter->read(added[i].meter, values);
}

bool gptl_has_meters(void)
{
    return added_count > 0;
}

static void read_cpu_microseconds(const struct region_meter *meter, int64_t *values)
{
    struct rusage usage = {0};
    struct timespec unused;

    (void)meter;
    /* This brings the thread's account up to date; else it lags by up to a scheduler tick. */
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &unused);
    getrusage(RUSAGE_THREAD, &usage);
    values[0] = usage.ru_utime.tv_sec * 1000000 + usage.ru_utime.tv_usec;
    values[1] = usage.ru_stime.tv_sec * 1000000 + usage.ru_stime.tv_usec;
}

bool gptl_cpu_meter_add(void)
{
    static const struct region_meter meter = {.count = 2, .read = read_cpu_microseconds};

    cpu_place = gptl_meter_add(&meter);
    return cpu_place >= 0;
}

double gptl_user_seconds(const int64_t *metered)
{
    return cpu_place < 0 ? 0 : 1e-6 * (double)metered[cpu_place];
}

double gptl_system_seconds(const int64_t *metered)
{
    return cpu_place < 0 ? 0 : 1e-6 * (double)metered[cpu_place + 1];
}
