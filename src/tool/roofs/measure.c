#include "tool/roofs/measure.h"

#include "common/base/alloc.h"
#include "tool/launch/clock.h"
#include "tool/roofs/kernels.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    TRIAL_NS = 500000, /* well inside a time slice, so that some trials are never interrupted */
    TURN_NS = 4000000, /* of trials of one probe in a row */
    TURNS = 4,         /* for each probe, spread out so that no short disturbance meets them all */
    PEAK_ROUNDS = 10000,
    /* A block splits evenly into one, two or three arrays. */
    BLOCK_UNIT = 6 * KERNEL_STEP_BYTES,
    LARGEST_BLOCK = 1024 * BLOCK_UNIT,
};

/* One kernel on one working set. */
struct probe {
    const struct peak_kernel *peak; /* or else `stream` */
    const struct stream_kernel *stream;
    size_t block_bytes, blocks;
    struct roof roof; /* its best trial so far */
};

struct member {
    struct team *team;
    pthread_t thread;
    char *data;
    size_t next_block[ROOF_MEMORY + 1]; /* by level: the one that has waited longest */
    uint64_t start_ns, end_ns, work;    /* of the last trial */
    double cpu_share;
};

struct team {
    const struct topology *topology;
    struct member *members;
    size_t size, data_bytes;
    VEC(struct probe) probes;
    pthread_mutex_t gate; /* held until all members exist, or one cannot */
    bool is_called_off;
    atomic_size_t arrived, meetings;
    size_t turn;          /* of all probes in order, TURNS times over */
    uint64_t turn_end_ns; /* 0 before the first trial */
};

/* Does some tens of microseconds of work, and returns its FLOPs or bytes. */
static uint64_t work_a_little(const struct probe *probe, struct member *member)
{
    if (probe->peak) {
        probe->peak->run(PEAK_ROUNDS);
        return (uint64_t)PEAK_ROUNDS * probe->peak->flops;
    }
    size_t array_bytes = probe->block_bytes / probe->stream->arrays;
    size_t passes = probe->blocks > 1 ? 1 : 2 * (size_t)LARGEST_BLOCK / probe->block_bytes;
    size_t block = member->next_block[probe->roof.kind]++ % probe->blocks;

    probe->stream->run(member->data + block * probe->block_bytes, array_bytes, passes);
    return passes * array_bytes * probe->stream->accesses;
}

static void run_trial(const struct probe *probe, struct member *member)
{
    uint64_t start_ns = clock_now_ns(CLOCK_MONOTONIC), now_ns, work = 0;

    do {
        work += work_a_little(probe, member);
        now_ns = clock_now_ns(CLOCK_MONOTONIC);
    } while (now_ns - start_ns < TRIAL_NS);
    member->start_ns = start_ns;
    member->end_ns = now_ns;
    member->work = work;
}

static struct probe *current_probe(const struct team *team)
{
    return &team->probes.items[team->turn % team->probes.count];
}

/* A trial lasts from the first start to the last end, so a disturbance can only lower its rate. */
static void judge_trial(struct team *team)
{
    struct roof *roof = &current_probe(team)->roof;
    uint64_t start_ns = UINT64_MAX, end_ns = 0, work = 0;

    for (const struct member *one = team->members; one < team->members + team->size; one++) {
        start_ns = one->start_ns < start_ns ? one->start_ns : start_ns;
        end_ns = one->end_ns > end_ns ? one->end_ns : end_ns;
        work += one->work;
    }
    uint64_t per_second = (uint64_t)((double)work * 1e9 / (double)(end_ns - start_ns));
    if (per_second > roof->per_second)
        roof->per_second = per_second;
    if (!team->turn_end_ns)
        team->turn_end_ns = start_ns + TURN_NS;
    if (end_ns >= team->turn_end_ns) {
        team->turn++;
        team->turn_end_ns = 0;
    }
}

/* Spins until all have come, so that they leave together. The last one judges their trial. */
static void meet(struct team *team, bool after_trial)
{
    size_t meeting = atomic_load(&team->meetings);

    if (atomic_fetch_add(&team->arrived, 1) + 1 == team->size) {
        if (after_trial)
            judge_trial(team);
        atomic_store(&team->arrived, 0);
        atomic_fetch_add(&team->meetings, 1);
    }
    while (atomic_load(&team->meetings) == meeting)
        continue;
}

static void pin_to(unsigned cpu)
{
    size_t size = CPU_ALLOC_SIZE(cpu + 1);
    cpu_set_t *set = alloc_array(size, 1);

    CPU_SET_S(cpu, size, set);
    sched_setaffinity(0, size, set);
    free(set);
}

/* By the thread that will use the data, which puts it in that thread's own memory node. */
static void fill(char *data, size_t bytes)
{
    for (size_t i = 0; i < BLOCK_UNIT / sizeof(double); i++)
        memcpy(data + i * sizeof(double), &(double){1}, sizeof(double));
    for (size_t at = BLOCK_UNIT; at < bytes; at += BLOCK_UNIT)
        memcpy(data + at, data, BLOCK_UNIT);
}

static void *take_part(void *argument)
{
    struct member *member = argument;
    struct team *team = member->team;

    pthread_mutex_lock(&team->gate);
    pthread_mutex_unlock(&team->gate);
    if (team->is_called_off)
        return NULL;
    if (team->size > 1) /* a lone thread is left to find the least busy CPU */
        pin_to(team->topology->cpus.items[member - team->members]);
    fill(member->data, team->data_bytes);
    meet(team, false);
    uint64_t start_ns = clock_now_ns(CLOCK_MONOTONIC);
    uint64_t start_cpu_ns = clock_now_ns(CLOCK_THREAD_CPUTIME_ID);
    while (team->turn < TURNS * team->probes.count) {
        run_trial(current_probe(team), member);
        meet(team, true);
    }
    member->cpu_share = (double)(clock_now_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns) /
                        (double)(clock_now_ns(CLOCK_MONOTONIC) - start_ns);
    return NULL;
}

static void plan_level(struct team *team, const struct kernels *kernels, enum roof_kind level)
{
    size_t wanted = topology_working_set(team->topology, level, team->size);
    size_t block_bytes = wanted < LARGEST_BLOCK ? wanted - wanted % BLOCK_UNIT : LARGEST_BLOCK;

    if (!block_bytes)
        return;
    size_t blocks = (wanted + block_bytes / 2) / block_bytes, bytes = blocks * block_bytes;
    VEC_EACH(stream, &kernels->streams) {
        struct roof roof = {level, stream->vector_bits, .data_bytes = bytes * team->size,
                            .kernel = stream->name};

        VEC_PUSH(&team->probes, (struct probe){NULL, stream, block_bytes, blocks, roof});
    }
    team->data_bytes = bytes > team->data_bytes ? bytes : team->data_bytes;
}

static void plan(struct team *team, const struct kernels *kernels)
{
    VEC_EACH(peak, &kernels->peaks) {
        struct roof roof = {peak->kind, peak->vector_bits, .kernel = peak->name};

        VEC_PUSH(&team->probes, (struct probe){.peak = peak, .roof = roof});
    }
    for (enum roof_kind level = ROOF_L1; level <= ROOF_MEMORY; level++)
        plan_level(team, kernels, level);
}

/* Returns 0 or an errno. */
static int enlist(struct team *team, struct member *member)
{
    member->team = team;
    member->data =
        mmap(NULL, team->data_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (member->data == MAP_FAILED)
        return errno;
    madvise(member->data, team->data_bytes, MADV_HUGEPAGE);
    int cause = pthread_create(&member->thread, NULL, take_part, member);
    if (cause)
        munmap(member->data, team->data_bytes);
    return cause;
}

static int run_team(struct team *team, double *cpu_share)
{
    size_t enlisted = 0;
    int cause = 0;

    pthread_mutex_lock(&team->gate);
    while (enlisted < team->size && (cause = enlist(team, &team->members[enlisted])) == 0)
        enlisted++;
    team->is_called_off = cause != 0;
    pthread_mutex_unlock(&team->gate);
    *cpu_share = 1;
    for (struct member *member = team->members; member < team->members + enlisted; member++) {
        pthread_join(member->thread, NULL);
        munmap(member->data, team->data_bytes);
        *cpu_share = member->cpu_share < *cpu_share ? member->cpu_share : *cpu_share;
    }
    return cause;
}

/* Every peak, and the best kernel of each level. */
static void keep_roofs(const struct team *team, struct profile *profile)
{
    VEC_EACH(probe, &team->probes) {
        if (probe->peak || probe[-1].roof.kind != probe->roof.kind)
            VEC_PUSH(&profile->roofs, probe->roof);
        else if (probe->roof.per_second > VEC_LAST(&profile->roofs)->per_second)
            *VEC_LAST(&profile->roofs) = probe->roof;
        VEC_LAST(&profile->roofs)->threads = (uint32_t)team->size;
    }
}

int measure_roofs(const struct topology *topology, size_t threads, struct profile *profile,
                  double *cpu_share, struct error *error)
{
    struct kernels kernels = {0};
    struct team team = {topology, alloc_array(threads, sizeof *team.members), threads,
                        .gate = PTHREAD_MUTEX_INITIALIZER};

    kernels_choose(&kernels);
    plan(&team, &kernels);
    int cause = run_team(&team, cpu_share);
    if (cause)
        error_set(error, "cannot measure this machine with %zu thread%s and %zu MiB: %s", threads,
                  threads == 1 ? "" : "s", threads * team.data_bytes >> 20, strerror(cause));
    else
        keep_roofs(&team, profile);
    VEC_FREE(&team.probes);
    VEC_FREE(&kernels.peaks);
    VEC_FREE(&kernels.streams);
    free(team.members);
    return cause ? -1 : 0;
}
