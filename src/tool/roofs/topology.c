#include "tool/roofs/topology.h"

#include "common/base/alloc.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CPUS = 8192, LINE_BYTES = 4096 };

#define MIB (1ULL << 20)

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t greatest(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static void read_cpus(struct topology *topology)
{
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE] = {0};

    sched_getaffinity(0, sizeof sets, sets);
    for (unsigned cpu = 0; cpu < MOST_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof sets, sets))
            VEC_PUSH(&topology->cpus, cpu);
    if (!topology->cpus.count)
        VEC_PUSH(&topology->cpus, 0);
}

static bool read_fact(unsigned cpu, unsigned cache, const char *name, char line[LINE_BYTES])
{
    char *path = alloc_format("/sys/devices/system/cpu/cpu%u/cache/index%u/%s", cpu, cache, name);
    FILE *file = fopen(path, "re");
    bool is_read = file && fgets(line, LINE_BYTES, file);

    if (file)
        fclose(file);
    free(path);
    return is_read;
}

/* `list` is like "0-3,8". */
static unsigned count_allowed(const struct topology *topology, char *list)
{
    unsigned count = 0;

    do {
        unsigned long first = strtoul(list, &list, 10);
        unsigned long last = *list == '-' ? strtoul(list + 1, &list, 10) : first;

        VEC_EACH(cpu, &topology->cpus)
            count += *cpu >= first && *cpu <= last;
    } while (*list++ == ',');
    return count ? count : 1;
}

struct topology topology_read(void)
{
    static const int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE,
                                _SC_LEVEL3_CACHE_SIZE};
    struct topology topology = {0};
    char line[LINE_BYTES];

    read_cpus(&topology);
    /* glibc's answers stand only where /sys is hidden. */
    for (size_t i = 0; i < CACHE_LEVELS; i++) {
        long bytes = sysconf(names[i]);

        topology.caches[i].bytes = bytes > 0 ? (uint64_t)bytes : 0;
        topology.caches[i].sharers = i + 1 < CACHE_LEVELS ? 1 : (unsigned)topology.cpus.count;
    }
    unsigned cpu = topology.cpus.items[0];
    for (unsigned cache = 0; read_fact(cpu, cache, "level", line); cache++) {
        unsigned long i = strtoul(line, NULL, 10) - 1;

        if (i >= CACHE_LEVELS || !read_fact(cpu, cache, "type", line) ||
            strcmp(line, "Instruction\n") == 0)
            continue;
        if (read_fact(cpu, cache, "size", line))
            topology.caches[i].bytes = strtoull(line, NULL, 10) * 1024;
        if (read_fact(cpu, cache, "shared_cpu_list", line))
            topology.caches[i].sharers = count_allowed(&topology, line);
    }
    return topology;
}

static uint64_t share_of(const struct topology *topology, size_t cache, size_t threads)
{
    return topology->caches[cache].bytes / least(topology->caches[cache].sharers, threads);
}

/* Eight times the caches, or three times where they are very large. */
static uint64_t beyond_caches(const struct topology *topology, size_t threads)
{
    uint64_t cached = (share_of(topology, 1, threads) + share_of(topology, 2, threads)) * threads;
    uint64_t wanted = greatest(least(8 * cached, 1024 * MIB), greatest(3 * cached, 128 * MIB));
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);

    return least(wanted, installed / 4) / threads;
}

uint64_t topology_working_set(const struct topology *topology, enum roof_kind level, size_t threads)
{
    if (level == ROOF_MEMORY)
        return beyond_caches(topology, threads);
    size_t cache = level - ROOF_L1;
    uint64_t half = share_of(topology, cache, threads) / 2;
    uint64_t inner = cache ? share_of(topology, cache - 1, threads) : 0;

    /* Stay near the inner level's size: other tenants of a shared cache leave little of it. */
    return inner && half ? inner + least(half, 3 * inner) : half;
}
