/* The stream of one process image: a header, and chunks that threads claim and fill with records.
 * Those of all images lie mixed in the run file. A chunk needs no other but its header to be read,
 * so damage and sudden death lose little. */
#ifndef SONDE_STREAM_LAYOUT_H
#define SONDE_STREAM_LAYOUT_H

#include "common/stream/frame.h"
#include "common/stream/rank.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    RAW_GRANULE = 256, /* chunks start at multiples of it; what lies between them is zero */
    RAW_CHUNK_MOST = 1 << 20,
    RAW_CHUNK_TAG = 0x6b6e6863,
};

/* CPU time that an exec and the loader can take for any program. */
enum { RAW_PLAIN_START_UP_NS = 5000000 };

enum raw_origin { RAW_BY_EXEC, RAW_BY_FORK };
enum raw_ending { RAW_NOT_ENDED, RAW_ENDED_BY_EXIT, RAW_ENDED_BY_EXEC };
enum raw_trigger {
    RAW_TRIGGER_PERF = 1,
    RAW_TRIGGER_TIMER = 2,
    RAW_TRIGGER_EARLY_PERF = 4, /* the thread had its perf event from its start */
};

enum raw_drop {
    RAW_DROP_NO_SPACE,  /* details that met the cap, a full disk or a file-size limit */
    RAW_DROP_BLOCKED,   /* samples not taken while a thread had the signal blocked */
    RAW_DROP_NO_TIMER,  /* threads that the kernel refused a timer */
    RAW_DROP_NO_MEMORY, /* threads that got no state of their own */
    RAW_DROP_TRACE,     /* trace events that found no room */
    RAW_DROP_HEAP,      /* allocations that were not counted */
    RAW_DROP_TOTALS,    /* records that met the same, and that a total needs */
    RAW_DROPS
};

/* Why the calls to an MPI that was loaded could not be seen. */
enum raw_mpi_unseen {
    RAW_MPI_UNKNOWN = 1, /* sonde has no wrappers for it */
    RAW_MPI_LOADED_LATE, /* by dlopen */
    RAW_MPI_NOT_WRAPPED, /* the wrappers could not be added */
};

/* The clock that times regions: one moment on it and on CLOCK_MONOTONIC, and its rate. */
struct raw_clock {
    uint64_t origin_ticks, origin_ns;
    double ns_per_tick;
};

/* Why some of an image's exact counts are lacking. */
enum raw_trouble {
    RAW_TROUBLE_NONE,
    RAW_TROUBLE_NO_MEMORY,
    RAW_TROUBLE_USES_GS,
    RAW_TROUBLE_BAD_CODE,
    RAW_TROUBLE_ESCAPED,
    RAW_TROUBLE_OTHER_ZYDIS,
    RAW_TROUBLE_BREAKPOINT,
    RAW_TROUBLE_NO_SPACE,
    RAW_TROUBLE_DAMAGED, /* only a reader finds this */
    RAW_TROUBLES
};

/* How exact counting went. */
struct raw_exact {
    uint32_t ending;         /* of enum raw_ending: why all threads were last harvested */
    uint32_t trouble;        /* the first one */
    raw_frame trouble_place; /* or 0 */
};

/* Moments are CLOCK_MONOTONIC. */
struct raw_header {
    _Atomic uint32_t chunks; /* how many it has begun */
    int32_t pid, parent_pid;
    uint32_t origin, ending;
    uint32_t tick_ns; /* of the kernel's scheduler */
    uint64_t start_ns, end_ns;
    uint64_t start_cpu_ns, end_cpu_ns; /* the process's CPU clock, which runs on across exec */
    _Atomic uint64_t claimed;          /* the bytes of all its chunks */
    _Atomic uint64_t drops[RAW_DROPS];
    struct raw_clock region_clock;
    _Atomic double trace_ns_per_tick; /* that clock's rate over the longest span yet */
    uint64_t trace_full_ns;           /* when the trace ran out of room, or 0 */
    struct raw_exact exact;
    struct raw_rank launched_as;
    char name[256];            /* the program's base name */
    uint32_t is_translated;    /* some thread ran translated, so its times are perturbed */
    uint32_t mpi_unseen;       /* an enum raw_mpi_unseen */
    uint32_t has_unseen_calls; /* a library was bound to libc past the stand-ins */
    uint32_t start_faults; /* page faults so far, if `start_cpu_ns` is past RAW_PLAIN_START_UP_NS */
    uint32_t most_resident_kib; /* at its end, by getrusage, which counts earlier images too */
    _Atomic uint32_t asides;    /* tasks of run_aside, whose CPU time is in no thread */
    _Atomic uint64_t peak_resident_bytes; /* the kernel's mark, under --heap; else 0 */
    char command[1536];                   /* must stay last: the chunk ends soon after its NUL */
};

enum raw_chunk_kind {
    RAW_CHUNK_HEADER,
    RAW_CHUNK_DEFINITIONS, /* what events refer to; these are read first */
    RAW_CHUNK_EVENTS,
    RAW_CHUNK_TRACE,   /* read last */
    RAW_CHUNK_REQUEST, /* for the keeper; see kept_record.h */
    RAW_CHUNK_KINDS
};

struct raw_chunk {
    _Atomic uint32_t tag;
    uint16_t kind;
    uint16_t has_own_mapping;
    uint32_t size;         /* with this header, as is `used` */
    _Atomic uint32_t used; /* the commit word: records below it are whole */
    uint32_t image, sequence;
};

enum raw_type {
    RAW_OBJECT = 1,
    RAW_OWNER,
    RAW_STACK,
    RAW_THREAD,
    RAW_SPAWN,
    RAW_SAMPLE,
    RAW_REGION,
    RAW_SLIP,
    RAW_COUNTS,
    RAW_PUBLISHED,
    RAW_COUNTER,
    RAW_HARVEST,
    RAW_MPI_RANK,
    RAW_MPI_SITE,
    RAW_MPI_TRAFFIC,
    RAW_HEAP,
    RAW_HEAP_STACK,
    RAW_HEAP_TOTAL,
    RAW_TRACE,
    RAW_TRACE_NAME,
    RAW_MESSAGE,
    RAW_WAIT,
    RAW_WAIT_EVENT,
    RAW_TEAM,
    RAW_SHARE,
    RAW_TYPES
};

struct raw_record {
    uint32_t type : 8;
    uint32_t size : 24; /* of the whole record, a multiple of 8 */
};

struct raw_object {
    struct raw_record head;
    uint32_t number;
    uint64_t file_size, file_mtime_ns;
    uint8_t build_id[RAW_BUILD_ID_BYTES];
    uint16_t build_id_size;
    uint16_t path_size; /* with its NUL */
    uint32_t image_size;
    char bytes[]; /* the path, then the image */
};

/* The thread that the chunk's next events belong to. */
struct raw_owner {
    struct raw_record head;
    uint32_t thread;
};

/* The stack of the chunk's next events: the outer `kept` frames of the last one, then these,
 * outermost first. */
struct raw_stack {
    struct raw_record head;
    uint32_t kept;
    raw_frame frames[];
};

/* The owner's account, which it keeps up to date in place. */
struct raw_thread {
    struct raw_record head;
    int32_t tid;
    uint64_t start_ns, seen_ns;
    uint64_t cpu_ns;
    uint64_t witnessed_cpu_ns;        /* the same, as another thread last read it */
    uint64_t set_up_ns;               /* its CPU time before it could be sampled */
    uint64_t no_space_ns, blocked_ns; /* CPU time whose samples were lost */
    uint64_t preempted_ns;            /* off the CPU, without having given it up */
    uint64_t queued_ns;               /* waiting for a CPU, as the scheduler says; 0 if not read */
    uint64_t sleeps;                  /* how often it gave up the CPU */
    uint32_t triggers;
    uint32_t has_ended;
    char name[16];
};

/* The owner, at the current stack, starts a thread. */
struct raw_spawn {
    struct raw_record head;
    uint32_t thread;
    raw_frame routine;
};

struct raw_sample {
    struct raw_record head;
    uint32_t in_kernel : 1;
    uint32_t in_mpi : 1;
    uint32_t in_openmp_wait : 1; /* if its stack ends in the OpenMP library */
    uint32_t by_perf : 1;        /* else by a tick */
    uint32_t region : 28;        /* its number, or 0 */
    uint64_t time_ns, weight_ns;
    /* The thread's CPU time so far, less its set-up and what was lost. For a tick it is also less
     * the weight of the samples by perf, which leaves the time that ticks must account for. */
    uint64_t clock_ns;
};

#endif
