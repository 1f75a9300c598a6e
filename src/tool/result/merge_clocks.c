#include "tool/result/merge_clocks.h"

#include "common/base/alloc.h"

#include <stdlib.h>

/* Ranks may leave MPI_Init this far apart, and two clocks may be read this far apart. */
enum { SLACK_NS = 10000000 };

/* Real times count from the reference's start. */
struct host_clock {
    bool has_init, has_offset;
    int64_t first_init_ns, last_init_ns;
    int64_t offset_ns;
};

/* A damaged file's clock may be anywhere; within this bound no sum overflows. */
static int64_t difference(uint64_t a, uint64_t b)
{
    const int64_t most = INT64_MAX / 16, value = (int64_t)(a - b);

    return value > most ? most : value < -most ? -most : value;
}

static void see_init(struct host_clock *host, int64_t init_ns)
{
    if (!host->has_init || init_ns < host->first_init_ns)
        host->first_init_ns = init_ns;
    if (!host->has_init || init_ns > host->last_init_ns)
        host->last_init_ns = init_ns;
    host->has_init = true;
}

/* How far a host's real time is ahead. It is trusted unless MPI_Init shows it to be wrong. */
static int64_t lead_of(const struct host_clock *host, const struct host_clock *reference)
{
    if (!host->has_init || !reference->has_init ||
        (host->first_init_ns <= reference->last_init_ns + SLACK_NS &&
         reference->first_init_ns <= host->last_init_ns + SLACK_NS))
        return 0;
    return host->first_init_ns - reference->first_init_ns;
}

/* Parts that share a host share an offset, unless they are in different time namespaces. */
static int64_t settle_offset(struct host_clock *host, int64_t offset_ns)
{
    if (!host->has_offset)
        host->offset_ns = offset_ns;
    host->has_offset = true;
    return llabs(offset_ns - host->offset_ns) < SLACK_NS ? host->offset_ns : offset_ns;
}

void clocks_align(struct part_clock *parts, size_t count, size_t reference)
{
    const struct part_clock *base = &parts[reference];
    struct host_clock *hosts = alloc_array(count, sizeof *hosts);
    int64_t *starts = alloc_array(count, sizeof *starts), earliest = 0;

    for (size_t i = 0; i < count; i++) {
        starts[i] = difference(parts[i].start_unix_ns, base->start_unix_ns);
        if (parts[i].has_init)
            see_init(&hosts[parts[i].host], starts[i] + difference(parts[i].init_ns, 0));
    }
    hosts[base->host].has_offset = true;
    for (size_t i = 0; i < count; i++) {
        struct host_clock *host = &hosts[parts[i].host];
        int64_t apart_ns = difference(parts[i].start_clock_ns, base->start_clock_ns);

        starts[i] -= lead_of(host, &hosts[base->host]);
        parts[i].offset_ns = settle_offset(host, apart_ns - starts[i]);
        starts[i] = apart_ns - parts[i].offset_ns;
        earliest = starts[i] < earliest ? starts[i] : earliest;
    }
    for (size_t i = 0; i < count; i++)
        parts[i].shift_ns = (uint64_t)(starts[i] - earliest) / 1000 * 1000;
    free(starts);
    free(hosts);
}
