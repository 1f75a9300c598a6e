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
    uint32_t clock; /* the first part with that offset */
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

/* Parts that share a host share a clock, unless they are in different time namespaces. */
static struct placed_part place(struct host_clock *host, uint32_t part, int64_t apart_ns,
                                int64_t start_ns)
{
    if (!host->has_offset) {
        host->offset_ns = apart_ns - start_ns;
        host->clock = part;
        host->has_offset = true;
    }
    return llabs(apart_ns - start_ns - host->offset_ns) < SLACK_NS
               ? (struct placed_part){host->clock, apart_ns - host->offset_ns}
               : (struct placed_part){part, start_ns};
}

static void place_by_real_time(const struct part_clock *parts, size_t count, size_t reference,
                               struct placed_part *placed)
{
    const struct part_clock *base = &parts[reference];
    struct host_clock *hosts = alloc_array(count, sizeof *hosts);

    hosts[base->host] = (struct host_clock){.has_offset = true, .clock = (uint32_t)reference};
    for (size_t i = 0; i < count; i++) {
        placed[i].start_ns = difference(parts[i].start_unix_ns, base->start_unix_ns);
        if (parts[i].has_init)
            see_init(&hosts[parts[i].host], placed[i].start_ns + difference(parts[i].init_ns, 0));
    }
    for (uint32_t i = 0; i < count; i++) {
        struct host_clock *host = &hosts[parts[i].host];

        placed[i] = place(host, i, difference(parts[i].start_clock_ns, base->start_clock_ns),
                          placed[i].start_ns - lead_of(host, &hosts[base->host]));
    }
    free(hosts);
}

size_t clocks_align(struct part_clock *parts, size_t count, size_t reference, struct arrows *arrows)
{
    struct placed_part *placed = alloc_array(count, sizeof *placed);
    int64_t earliest = INT64_MAX;

    place_by_real_time(parts, count, reference, placed);
    size_t backwards = arrows_straighten(arrows, placed, count);
    for (size_t i = 0; i < count; i++)
        earliest = placed[i].start_ns < earliest ? placed[i].start_ns : earliest;
    for (size_t i = 0; i < count; i++) {
        parts[i].shift_ns = (uint64_t)(placed[i].start_ns - earliest);
        parts[i].offset_ns = difference(parts[i].start_clock_ns, parts[reference].start_clock_ns) -
                             (placed[i].start_ns - placed[reference].start_ns);
    }
    free(placed);
    return backwards;
}
