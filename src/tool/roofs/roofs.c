#include "tool/roofs/roofs.h"

#include "tool/roofs/cache.h"
#include "tool/roofs/measure.h"

#include <math.h>
#include <stdio.h>

/* With less of a CPU than this, other work has shared the caches and the memory too. */
#define LEAST_CPU_SHARE 0.85

static int measure(const struct topology *topology, const char *cache, struct profile *profile,
                   struct error *error)
{
    size_t cpus = topology->cpus.count;
    double alone = 1, together = 1;

    if (measure_roofs(topology, 1, profile, &alone, error) ||
        (cpus > 1 && measure_roofs(topology, cpus, profile, &together, error)))
        return -1;
    double share = fmin(alone, together);
    if (share < LEAST_CPU_SHARE)
        profile_add_note(profile, NOTE_BUSY_MACHINE,
                         "The machine was too busy to measure well: a measuring thread had its "
                         "CPU for %.0f%% of the time. The roofs may be too low, and were not "
                         "cached.",
                         100 * share);
    else if (cache)
        roofs_cache_save(cache, profile);
    return 0;
}

int roofs_add(const struct roofs_options *options, struct profile *profile, struct error *error)
{
    struct topology topology = topology_read();
    char *cache = roofs_cache_path(&topology);
    int status = 0;

    if (options->measure_again || !cache || !roofs_cache_load(cache, profile)) {
        if (!options->quiet)
            fputs("sonde: measuring this machine's limits\n", stderr);
        status = measure(&topology, cache, profile, error);
    }
    free(cache);
    VEC_FREE(&topology.cpus);
    return status;
}
