/* A result in memory: ingest builds one, the result file stores one, and views read one.
 * Records refer to each other by index, with NONE for no record. Text is the user's own bytes,
 * not always UTF-8; it is never NULL unless a comment says so, and lives in `text`. */
#ifndef SONDE_RESULT_PROFILE_H
#define SONDE_RESULT_PROFILE_H

#include "common/base/arena.h"
#include "common/base/map.h"
#include "common/base/vec.h"
#include "common/base/wait_kind.h"
#include "common/isa/weights.h"
#include "tool/result/audience.h"

#include <stdbool.h>
#include <stdint.h>

enum trigger { TRIGGER_PERF = 1, TRIGGER_TIMER = 2 };

enum ending {
    ENDING_UNKNOWN, /* recovered: sonde did not see the program end */
    ENDING_EXITED,
    ENDING_SIGNALLED,
};

enum counting {
    COUNTING_NONE,       /* the run was only sampled */
    COUNTING_WHOLE,      /* `executions` holds all that the program ran */
    COUNTING_INCOMPLETE, /* a part is lacking; a note says which */
};

/* What the commands of the program's children keep of their arguments. */
enum child_arguments {
    CHILD_ARGUMENTS_UNASKED, /* all of them, though nobody asked: sonde 1.0 made it */
    CHILD_ARGUMENTS_FILES,   /* the names of files that existed */
    CHILD_ARGUMENTS_ALL,
};

struct run {
    VEC(const char *) arguments;
    const char *host;
    const char *sonde_version;
    uint64_t start_unix_ns;
    uint64_t start_clock_ns; /* the same moment on the host's CLOCK_MONOTONIC */
    uint64_t wall_ns;
    uint64_t cpu_ns;          /* the kernel's account; the weights of all samples add up to it */
    uint32_t cpus, host_cpus; /* those that it could use, and all of the host's */
    uint32_t asked_hz;
    uint32_t triggers; /* of enum trigger */
    enum counting counting;
    enum child_arguments child_arguments;
    bool is_traced; /* single events were kept */
    enum ending ending;
    int ending_code; /* the exit status or the signal */
};

/* Something that was lost, as a count by cause. */
struct drop {
    const char *cause; /* a stable snake_case key */
    uint64_t count;
};

/* The cause for events that the timeline lacks. */
#define DROP_TRACE_EVENTS "trace_events"

/* One sentence that the reader needs to judge the numbers. */
struct note {
    const char *kind; /* a stable snake_case key */
    const char *text;
};

/* The kind of note that says that some of the program ran translated. */
#define NOTE_PERTURBED "perturbed"
/* Bytes were read or written past the wrappers. */
#define NOTE_UNSEEN_IO "unseen_io"

/* The kind of note that says why ranks are missing, and what to do about it. */
#define NOTE_MISSING_RANKS "missing_ranks"

enum { MOST_RANKS = 1 << 20 };

/* The MPI job that the run was, or was a part of. */
struct job {
    uint32_t size;       /* of MPI_COMM_WORLD; 0 without MPI */
    const char *library; /* such as "Open MPI v4.1.4"; NULL or empty if unknown */
    const char *key;     /* the same in all parts of one job; NULL or empty if it had no parts */
};

enum rank_state {
    RANK_FINISHED,    /* it reached MPI_Finalize */
    RANK_ENDED_EARLY, /* it did not: `finalize_ns` is the last moment that is known of it */
    RANK_MISSING,     /* nothing of it was recorded: only `number` and `host` mean anything */
    RANK_UNMEASURED,  /* sampled, but its MPI calls were not seen: it has no moments */
};

/* A rank of MPI_COMM_WORLD. No two have one number, and they are in no promised order. A number
 * below the job's size that has no record is missing too. */
struct rank {
    uint32_t number;
    const char *host;        /* empty if unknown */
    int64_t clock_offset_ns; /* its host's clock less rank 0's; moments are already corrected */
    uint64_t init_ns;        /* when MPI_Init returned */
    uint64_t finalize_ns;    /* when MPI_Finalize was called */
    enum rank_state state;
};

/* One thread's outermost calls of one MPI function from one place. Those of MPI_Init,
 * MPI_Init_thread and MPI_Finalize are among them. */
struct mpi_call {
    uint32_t thread;
    uint32_t location; /* inside the call instruction; NONE if unknown */
    const char *name;  /* as C spells it, also for Fortran: "MPI_Allreduce" */
    uint64_t calls, wall_ns, bytes;
};

/* What one rank sent to another. Both are rank numbers, not indices. A pair may come again. */
struct traffic {
    uint32_t sender, receiver;
    uint64_t messages, bytes;
};

/* One program image: exec starts another with the same pid. */
struct process {
    int32_t pid, parent_pid;
    const char *name;          /* the program's base name */
    const char *command;       /* the arguments that are kept, joined by spaces */
    uint64_t start_ns, end_ns; /* since the run's start, as all moments here */
    uint64_t cpu_ns;           /* the kernel's account */
    uint32_t rank; /* in `ranks`, for a rank and its children; NONE for others, such as mpirun */
};

struct thread {
    uint32_t process;
    int32_t tid;
    const char *name;
    uint64_t start_ns, end_ns;
    uint64_t cpu_ns;   /* the kernel's account */
    uint32_t triggers; /* of enum trigger */
};

enum object_state {
    OBJECT_DEBUG_INFO, /* names, lines and inline chains */
    OBJECT_SYMBOLS,    /* names only */
    OBJECT_STRIPPED,   /* exported names at most */
    OBJECT_CHANGED,    /* the file is no longer the one that ran, so nothing was read from it */
    OBJECT_MISSING,    /* the file is gone or unreadable */
    OBJECT_NO_FILE,    /* generated code, and the rows that stand for no code */
};

struct object {
    const char *name; /* base name */
    const char *path;
    const char *build_id; /* hexadecimal, or empty */
    enum object_state state;
};

struct source_file {
    const char *path;
    const char *content; /* see source_lines.h; NULL if none of it is stored */
    size_t size;
    bool newer_than_object; /* edited since the build, so its lines may not match */
};

enum function_kind {
    FUNCTION_NAMED,
    FUNCTION_UNNAMED,   /* "object+0xoffset" */
    FUNCTION_MARKER,    /* a bracketed frame that is no code, such as "[callers unknown]" */
    FUNCTION_REMAINDER, /* bracketed too: CPU time that no stack explains */
};

/* The remainder that holds the CPU time of pauses. */
#define FUNCTION_PAUSED "[paused]"

/* One function of the source: its inlined copies, clones and cold parts are all this one. */
struct function {
    const char *name;        /* readable, without parameters: "ns::Grid::step", "solver::relax" */
    const char *full_name;   /* with parameters where the language has overloads */
    const char *symbol_name; /* as the linker knows it */
    uint32_t object;
    uint32_t file, line; /* its definition; NONE and 0 if unknown */
    enum function_kind kind;
};

/* A place in the source. */
struct frame {
    uint32_t function;
    uint32_t file, line; /* NONE and 0 if unknown */
};

/* An address in an object. Its frames run from the innermost inlined function, with the line
 * that was running, out to the function that holds the code, with the line of the inlined call. */
struct location {
    uint32_t object;
    uint32_t first_frame, frame_count; /* at least one frame */
    uint64_t address;                  /* inside the instruction; for a caller, inside its call */
};

/* From `address` on, instructions come from this line of this (perhaps inlined) function. */
struct code_line {
    uint64_t address;
    struct frame frame;
};

/* A stretch of a hot function's machine code. */
struct code {
    uint32_t function;
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
    uint32_t first_line, line_count; /* in `code_lines`, by rising address */
};

/* The name of an address that stored code calls or jumps to. */
struct code_label {
    uint32_t object;
    uint64_t address;
    const char *name;
};

/* In a function's stored code: from an indirect jump to its table, or from that to a target;
 * or to 0 from a call that never returns. */
struct code_link {
    uint32_t function;
    uint64_t from, to;
};

/* A node of the tree of call stacks. A parent always comes before its children. */
struct stack {
    uint32_t parent; /* the caller; NONE at the root */
    uint32_t location;
};

/* A region as reached through one chain of regions, in any thread. A parent comes before its
 * children, and siblings differ in name. */
struct region_path {
    uint32_t parent; /* NONE for an outermost region */
    const char *name;
};

/* What one thread's timer of one path read. The thread has one for the path's parent too. */
struct region_timer {
    uint32_t thread, path;
    uint64_t calls;             /* all that began: the next three, and folded recursive ones */
    uint64_t ended_calls;       /* timed from their begin to their end */
    uint64_t open_calls;        /* timed up to the end of the process */
    uint64_t unended_calls;     /* timed up to the end of their thread or the region around them */
    uint64_t total_ns, self_ns; /* of all calls */
    uint64_t ended_ns, least_ns, greatest_ns, deviation_ns; /* of the ended calls */
};

enum event_source { EVENT_KERNEL, EVENT_HARDWARE, EVENT_EXACT, EVENT_PROGRAM, EVENT_ESTIMATE };

/* Something that was counted. */
struct event {
    const char *name, *unit, *meaning;
    enum event_source source;
    bool is_process_wide; /* all threads see one value, so it is never summed over them */
    bool is_level;        /* such as memory in use; a region holds its change */
    bool is_real;
};

enum count_flag {
    COUNT_SCALED = 1,     /* counted for part of the time, and scaled up */
    COUNT_INCOMPLETE = 2, /* a part is lacking, or it is not the final value */
    COUNT_MISSING = 4,    /* there is no value */
};

/* An event's value in a process, in a thread, or in a thread's ended calls of a region. */
struct count {
    uint32_t event;
    uint32_t process; /* NONE only for a missing count that stands for what was not recorded */
    uint32_t thread;  /* NONE for a process-wide event outside regions, or a sum of threads */
    uint32_t path;    /* NONE for the whole life of the thread or process */
    uint32_t flags;   /* of enum count_flag */
    int64_t whole;    /* unless the event is real */
    double real;
};

/* How often one thread ran one instruction, under `sonde count`. work.h makes counts of it. */
struct execution {
    uint32_t location; /* of its first byte; all generated code shares one location */
    uint32_t thread;
    uint32_t once, each; /* in `weights`: what a run adds, and what a repeat adds */
    uint64_t runs;
    uint64_t taken;   /* the runs in which a conditional branch was taken; else 0 */
    uint64_t repeats; /* active lanes under a mask, or steps of a string instruction */
};

enum roof_kind { ROOF_DOUBLE, ROOF_SINGLE, ROOF_L1, ROOF_L2, ROOF_L3, ROOF_MEMORY };

/* A measured limit of the machine: a peak FLOP rate, or the bandwidth of a level of memory. */
struct roof {
    enum roof_kind kind;
    uint32_t vector_bits; /* 0 for scalar */
    uint32_t threads;
    uint64_t per_second; /* FLOPs, or bytes loaded and stored, by all the threads */
    uint64_t data_bytes; /* the size of a bandwidth's arrays */
    const char *kernel;
};

static inline const char *roof_kind_name(enum roof_kind kind)
{
    static const char *const names[] = {"double", "single", "L1", "L2", "L3", "memory"};

    return names[kind];
}

enum sample_flag {
    SAMPLE_KERNEL = 1,   /* time in the kernel, else in user mode */
    SAMPLE_ESTIMATE = 2, /* its weight or its callers are inferred, as from like short threads */
    SAMPLE_DERIVED =
        4,          /* from the CPU clocks, not from an interrupt: it is not counted as a sample */
    SAMPLE_MPI = 8, /* its thread was inside an MPI call */
    SAMPLE_SPINNING = 16, /* its thread was in a busy wait, other than MPI's */
};

/* A stack whose leaf is a FUNCTION_REMAINDER is time that is not attributed. */
struct sample {
    uint64_t time_ns;   /* a whole number of microseconds */
    uint64_t weight_ns; /* the CPU time that it stands for */
    uint32_t stack;
    uint32_t thread; /* NONE only for a remainder that belongs to no recorded process */
    uint32_t flags;  /* of enum sample_flag */
    uint32_t region; /* 0 outside all regions, else 1 + an index in `region_paths` */
};

/* A thread's life, in parts that add up to it. A thread has one, unless the run kept no waits. */
struct thread_time {
    uint32_t thread;
    uint64_t user_ns, kernel_ns; /* on a CPU, and not spinning */
    uint64_t spinning_ns;        /* on a CPU, in MPI or waiting in OpenMP's runtime */
    uint64_t blocked_ns;         /* the sum of its waits' `blocked_ns` */
    uint64_t queued_ns;          /* ready to run, and waiting for a CPU */
};

/* One thread's calls of one function that can block, from one stack, on one lock or file. A lock
 * that was free is no wait. The stack's leaf is the call. Calls too short to be worth a walk have
 * only that leaf, below the marker "[short calls]". */
struct wait_total {
    uint32_t thread;
    uint32_t stack;  /* NONE for WAIT_UNWRAPPED */
    uint32_t holder; /* a location: the call that took the lock; NONE if unknown or no lock */
    enum wait_kind kind;
    const char *call;   /* "pthread_mutex_lock"; empty for WAIT_UNWRAPPED */
    const char *object; /* a lock's symbol or address, or a file's name; else empty */
    uint64_t calls;
    uint64_t open_calls;      /* those of them that had not returned when the process ended */
    uint64_t wall_ns;         /* inside the calls */
    uint64_t blocked_ns;      /* the part of that neither on a CPU nor waiting for one */
    uint64_t bytes;           /* read or written */
    bool is_wall_estimate;    /* only a sample of the calls was timed */
    bool is_blocked_estimate; /* it is a share of the thread's sleep over many calls */
};

/* One thread's part in all runs of one OpenMP parallel region. A region's figures are the sums
 * over the records that have its location. All times are wall time. */
struct parallel_total {
    uint32_t thread;
    uint32_t location;       /* its first frame has the directive's line */
    uint32_t level;          /* 1, or more inside other parallel regions */
    uint32_t most_threads;   /* the largest team that the thread was in */
    uint64_t instances;      /* that this thread started */
    uint64_t open_instances; /* those of them that had not ended with the process */
    uint64_t wall_ns;        /* of those that it started */
    uint64_t shares;         /* instances that it took part in */
    uint64_t work_ns;
    uint64_t explicit_ns;  /* waiting at `barrier` directives */
    uint64_t implicit_ns;  /* waiting at the end of the region, a loop or sections */
    uint64_t lock_ns;      /* waiting for critical sections, locks, ordered parts and tasks */
    uint64_t imbalance_ns; /* its waits for the last thread to arrive, over the team's size: the
                            * sum is the wall time that even shares would have saved */
    bool is_estimate;      /* only a sample of its instances or phases was timed */
};

/* A process whose allocations were recorded, under `sonde record --heap`. Sizes here and below are
 * those that the program asked for. */
struct heap {
    uint32_t process;
    uint64_t peak_bytes; /* the most that was live at once */
    uint64_t peak_ns;    /* when that was first reached */
    /* The kernel's mark for all of the process's memory, or 0. */
    uint64_t resident_peak_bytes;
};

/* The blocks of one class of size that one thread allocated from one stack, whoever freed them.
 * The classes end at 1 KiB and at each higher power of two. A realloc is a free and an allocation.
 */
struct heap_total {
    uint32_t heap;
    uint32_t thread; /* NONE for one that was not being recorded */
    uint32_t stack;  /* its leaf is the caller of malloc; see heap_sites.h for the program's line */
    uint64_t allocations, bytes;
    uint64_t least_bytes, greatest_bytes; /* of one block */
    uint64_t leaks, leaked_bytes;         /* not freed when the process ended */
    uint64_t at_peak_bytes;               /* live at the process's peak; one that another thread was
                                           * allocating or freeing just then may count too */
    uint64_t stack_peak_bytes; /* the most that the stack had live at once, in all threads and
                                * classes: the same in all its records, so never summed */
};

/* Some of a thread's single events; timeline.h reads and writes them. A thread's blocks lie
 * together, the latest first. */
struct timeline_block {
    uint32_t thread;
    uint64_t origin_ns; /* the moment that its events count from */
    const uint8_t *bytes;
    size_t size;
};

/* A zeroed profile is empty. */
struct profile {
    struct arena text;
    struct audience audience; /* of the files that it was made from; it is not stored */
    struct run run;
    struct job job;
    VEC(struct drop) drops;
    VEC(struct note) notes;
    VEC(struct rank) ranks;
    VEC(struct process) processes;
    VEC(struct thread) threads;
    VEC(struct object) objects;
    VEC(struct source_file) files;
    VEC(struct function) functions;
    VEC(struct frame) frames;
    VEC(struct location) locations;
    VEC(struct code) code;
    VEC(struct code_line) code_lines;
    VEC(struct code_label) code_labels;
    VEC(struct code_link) code_links;
    VEC(struct region_path) region_paths;
    VEC(struct region_timer) region_timers;
    VEC(struct event) events;
    VEC(struct count) counts;
    VEC(struct weights) weights;
    VEC(struct execution) executions; /* in runs of one thread */
    VEC(struct roof) roofs;
    VEC(struct mpi_call) mpi_calls;
    VEC(struct traffic) traffic;
    VEC(struct thread_time) thread_times;
    VEC(struct wait_total) waits;
    VEC(struct parallel_total) parallels;
    VEC(struct heap) heaps;
    VEC(struct heap_total) heap_totals;
    VEC(struct timeline_block) timeline; /* result_load leaves it out */
    VEC(struct stack) stacks;
    VEC(struct sample) samples; /* in no promised order, but mostly in runs of one thread */
};

/* The function whose machine code holds a location. */
static inline uint32_t profile_holder(const struct profile *profile, uint32_t location)
{
    const struct location *at = &profile->locations.items[location];

    return profile->frames.items[at->first_frame + at->frame_count - 1].function;
}

/* A wrong file can hold any figure, so a signed sum of them must wrap, as an unsigned one does. */
static inline void figure_add(int64_t *sum, uint64_t part)
{
    *sum = (int64_t)((uint64_t)*sum + part);
}

/* Adds to the cause's count; 0 adds nothing. */
void profile_add_drop(struct profile *profile, const char *cause, uint64_t count);
void profile_add_note(struct profile *profile, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Whether its times are those of a translated program. */
bool profile_is_perturbed(const struct profile *profile);
/* Adds the figures of `part` to those of `sum`. */
void parallel_total_add(struct parallel_total *sum, const struct parallel_total *part);
void profile_free(struct profile *profile);

#endif
