/* What the steps of ingest share. */
#ifndef SONDE_INGEST_STATE_H
#define SONDE_INGEST_STATE_H

#include "common/stream/index.h"
#include "common/stream/run.h"
#include "tool/ingest/counts.h"
#include "tool/ingest/executions.h"
#include "tool/ingest/heap.h"
#include "tool/ingest/ingest.h"
#include "tool/ingest/mpi.h"
#include "tool/ingest/openmp.h"
#include "tool/ingest/regions.h"
#include "tool/ingest/stacks.h"
#include "tool/ingest/trace.h"
#include "tool/ingest/waits.h"

struct image_facts {
    enum raw_origin origin;
    enum raw_ending ending;
    struct raw_rank launched_as;
    uint64_t start_cpu_ns, end_cpu_ns;
    uint32_t asides, start_faults, most_resident_kib;
    uint32_t first_thread, thread_count;
    uint32_t main_thread; /* the one that it began with; NONE if that was lost */
    struct raw_exact exact;
    uint32_t trouble_location; /* of its `trouble_place`, or NONE */
};

struct thread_facts {
    uint32_t number;      /* in its stream */
    uint32_t spawn_stack; /* where its creator stood; NONE if unknown */
    uint32_t routine;     /* a location; NONE if unknown */
    uint64_t set_up_ns, no_space_ns, blocked_ns;
    uint64_t preempted_ns, queued_ns, sleeps;
    bool has_waits, has_early_perf;
    bool has_account, has_regions, has_counts, has_mpi_calls, has_teams, has_ended;
};

/* See struct raw_sample. */
struct sample_clock {
    uint64_t ns : 63;
    uint64_t by_perf : 1;
};

struct ingest {
    struct profile *profile;
    const struct ingest_options *options;
    const struct raw_run *run;
    struct stacks stacks;
    struct regions regions;
    struct counts counts;
    struct trace trace;
    struct mpi_records mpi;
    struct openmp_records openmp;
    struct executions executions;
    struct wait_records waits;
    struct heap_records heap;
    VEC(struct image_facts) images;         /* beside the profile's processes */
    VEC(struct thread_facts) threads;       /* beside its threads */
    VEC(struct sample_clock) sample_clocks; /* beside its samples, until they are weighed */
    uint64_t tick_ns;
    uint64_t drops[RAW_DROPS];
    uint32_t damaged_streams;
    bool is_translated; /* any image */
    uint64_t cut_stacks;
};

/* Adds the process, threads and samples of the index's `number`th stream. */
void ingest_image(struct ingest *ingest, struct stream_index *index, uint32_t number);

/* Makes each thread's samples add up to its CPU clock. */
void ingest_weigh(struct ingest *ingest);

/* Makes all samples add up to the kernel's accounts of the processes and of the run. */
void ingest_settle_accounts(struct ingest *ingest);

/* Gives ranks to the processes that MPI calls gave none, from what their launcher told them. */
void ingest_place_ranks(struct ingest *ingest);

/* Says what was lost, and what limits the numbers. */
void ingest_add_notes(struct ingest *ingest);

/* For a counted run, once its locations have names: adds each thread's totals as counts of events,
 * and says what they lack. */
void ingest_total_executions(struct ingest *ingest);

/* Adds CPU time that no interrupt found, at a thread's end (or the run's, for NONE). */
void ingest_derive(struct ingest *ingest, uint32_t thread, uint32_t stack, uint64_t weight_ns,
                   uint32_t flags);

/* The same for time that no stack explains. `name` is the row's, in brackets. */
void ingest_remainder(struct ingest *ingest, uint32_t thread, const char *name, uint64_t weight_ns);

enum overhead {
    OVERHEAD_PROGRAM_START,
    OVERHEAD_PROGRAM_EXIT,
    OVERHEAD_THREAD_START,
    OVERHEAD_THREAD_EXIT,
    OVERHEAD_SONDE,
};

/* The same for work whose cause is known, but which no function of the program's was there for. */
void ingest_overhead(struct ingest *ingest, uint32_t thread, enum overhead kind,
                     uint64_t weight_ns);

/* No real time is this long (about 200 days); a damaged one could overflow the sums. */
#define MOST_NS (1ULL << 54)

/* a - b, or 0. */
static inline uint64_t less(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* 0 for a damaged time. */
static inline uint64_t sane_ns(uint64_t raw_ns)
{
    return raw_ns < MOST_NS ? raw_ns : 0;
}

static inline uint64_t since_start(const struct ingest *ingest, uint64_t raw_ns)
{
    return sane_ns(less(raw_ns, ingest->run->start_ns));
}

#endif
