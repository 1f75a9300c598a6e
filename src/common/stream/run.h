/* The run file lies in the run's raw folder, and is sparse. It starts with what the launcher and
 * every recorded process share and map. The streams of the process images follow. */
#ifndef SONDE_STREAM_RUN_H
#define SONDE_STREAM_RUN_H

#include "common/stream/dither.h"
#include "common/stream/rank.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define RAW_RUN_FILE "run"
#define RAW_RUN_MAGIC 0x6e757265646e6f73ULL /* "sonderun" */

enum { RAW_VERSION = 2, RAW_PATH_BYTES = 1024, RAW_NAMED_MISSES = 8, RAW_MOST_EVENTS = 32 };

enum raw_perf_state {
    RAW_PERF_UNWANTED,
    RAW_PERF_READY,
    RAW_PERF_REFUSED,
};

/* Why a process was not recorded. */
enum raw_miss_cause {
    RAW_MISS_STATIC = 1,
    RAW_MISS_SETUID,
    RAW_MISS_FOREIGN,
    RAW_MISS_NO_ACCESS, /* after a change of user or root it cannot reach sonde's files */
    RAW_MISS_NO_STREAM, /* its stream could not be begun; `error` says why */
    RAW_MISS_SECCOMP,   /* from the moment that it installed a filter */
    RAW_MISS_NO_CLOCK,  /* from the moment that it forbade the time-stamp counter */
};

struct raw_miss {
    _Atomic uint32_t cause; /* written last */
    int32_t error;
    char program[56]; /* base name */
};

/* When a parent found its child killed. The last few are kept. */
struct raw_death {
    int32_t pid;
    uint64_t ns;
};

enum { RAW_DEATHS = 256 };

/* Under --trace a process asks the launcher for its resident pages, since opening a file on a tick
 * would take a descriptor from under its other threads. A word has the process's number in /proc
 * above the pages, which are 0 until they are answered. Image N uses word N % RAW_MEMORY_WORDS. */
enum { RAW_MEMORY_WORDS = 256, RAW_MEMORY_PAGE_BITS = 40 };

enum raw_event_source {
    RAW_EVENT_KERNEL,
    RAW_EVENT_HARDWARE,
    RAW_EVENT_EXACT,
    RAW_EVENT_PROGRAM,
    RAW_EVENT_ESTIMATE,
};

/* An event that is to be counted. */
struct raw_event {
    char name[256], unit[16], meaning[160];
    uint8_t source, is_process_wide, is_level;
};

/* What the kernel says was moved by read, write and their like, but not by send and recv. */
struct raw_io {
    uint64_t read_bytes, written_bytes;
};

/* A stretch of the run, from its start. A duration of 0 lasts to the end. */
struct raw_window {
    uint64_t delay_ns, duration_ns;
};

/* How processes reach the launcher's keeper; see kept_record.h. Both counts are futexes. */
struct raw_keeper {
    _Atomic uint64_t requests; /* the offset of the newest that it has not taken, or 0 */
    _Atomic uint32_t asked, answered;
    _Atomic uint32_t is_absent; /* it is gone or stuck, so nobody waits for it */
    int32_t pid;                /* 0 if there is none */
};

enum { RAW_FACTS = 512 };

/* All times are CLOCK_MONOTONIC unless named otherwise. */
struct raw_run {
    uint64_t magic;
    uint32_t version;

    /* Set by the launcher before the program starts. */
    uint32_t asked_hz;
    uint64_t stream_cap;        /* most bytes in one stream */
    _Atomic uint64_t file_size; /* it grows ahead of `claimed` */
    _Atomic uint64_t claimed;   /* the streams lie below this offset; the processes raise it */
    uint64_t start_ns, start_unix_ns;
    char host[72];
    uint32_t cpus, host_cpus;
    struct raw_rank rank; /* if sonde itself was started as one of several */
    char job_id[32];
    uint32_t counts_exactly;  /* the preload is the one of `sonde count` */
    uint32_t traces;          /* single events are kept, for a timeline */
    uint32_t records_heap;    /* the preload is the one of --heap */
    uint32_t keeps_arguments; /* all those of each child */
    uint32_t event_count;
    struct raw_window sample_window, range_window; /* see runtime/core/pause.h */
    uint32_t text_size;                            /* bytes of `text` */
    uint32_t text_check;  /* its complement: the file ends in a hole, in which any size would fit */
    uint64_t proc_device; /* of the launcher's /proc */

    /* Set by the launcher later. */
    _Atomic uint32_t perf_state;
    int32_t root_pid;
    int32_t wait_status;
    uint64_t end_ns;
    uint64_t user_ns, kernel_ns; /* from wait4: the program and the children that it waited for */
    struct raw_io io;            /* of the same */
    _Atomic uint32_t finished; /* the five fields above hold; processes still alive stop sampling */
    _Atomic uint32_t is_spent; /* the folder is being removed */

    /* Set by the recorded processes. */
    _Atomic uint32_t images; /* their numbers lie below this count */
    _Atomic uint32_t miss_count;
    _Atomic uint32_t counted_forks;  /* each of these should have opened a stream */
    _Atomic uint32_t is_perf_fatal;  /* a seccomp filter of the program's may kill for it */
    _Atomic uint32_t is_clone_fatal; /* the same for the tasks of run_aside */
    _Atomic int32_t timers;          /* of the images that have not ended */
    _Atomic uint32_t early_events;   /* perf events that were opened at a thread's start */
    _Atomic uint32_t death_count;
    struct raw_keeper keeper;
    _Atomic uint32_t facts[RAW_FACTS]; /* see raw_run_knows */
    struct raw_dither dither;
    struct raw_miss misses[RAW_NAMED_MISSES];
    struct raw_death deaths[RAW_DEATHS];
    _Atomic uint64_t memory[RAW_MEMORY_WORDS];

    /* Set by the launcher. These come last, so that most processes touch only the first page. */
    char preload[RAW_PATH_BYTES]; /* as LD_PRELOAD is to name it */
    struct raw_event events[RAW_MOST_EVENTS];

    /* NUL-ended strings: the result's absolute path, the working folder, then each argument. */
    char text[];
};

/* Where the streams start. */
uint64_t raw_run_streams_offset(const struct raw_run *run);

/* The offset of `size` fresh bytes of the file, or 0 if it is full. `size` is whole pages. */
uint64_t raw_run_claim(struct raw_run *run, uint64_t size);

/* What one process has found out or done for a file spares the others the work. `fact` is a hash
 * of all that it depends on. The run may forget it. */
void raw_run_learn(struct raw_run *run, uint64_t fact);
bool raw_run_knows(const struct raw_run *run, uint64_t fact);

/* Safe in any process, a vfork child too. */
void raw_run_note_miss(struct raw_run *run, enum raw_miss_cause cause, int error, const char *path);

#endif
