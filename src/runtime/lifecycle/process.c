#include "runtime/lifecycle/process.h"

#include "common/base/syscall.h"
#include "common/stream/address.h"
#include "runtime/core/clock.h"
#include "runtime/core/keep.h"
#include "runtime/core/resident.h"
#include "runtime/core/ticks.h"
#include "runtime/core/translation.h"
#include "runtime/counting/counting.h"
#include "runtime/lifecycle/arguments.h"
#include "runtime/lifecycle/early_libc.h"
#include "runtime/lifecycle/thread.h"
#include "runtime/sampler/sampler.h"
#include "runtime/trace/gauges.h"
#include "runtime/trace/regions.h"

#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

_Thread_local struct environment_copy last_environment_copy;

/* Kept for the headers of forked children. */
static struct raw_rank launched_as;
static char program_name[sizeof((struct raw_header *)0)->name];
static char program_command[sizeof((struct raw_header *)0)->command];

/* A page that is read first faults again when it is written. The compiler would turn an addition of
 * nothing into a read. */
static void touch_for_writing(_Atomic uint32_t *word)
{
    atomic_compare_exchange_strong(word, &(uint32_t){0}, 0);
}

/* No other thread exists yet, so the descriptor is in nobody's way. */
static struct raw_run *map_run(const char *address)
{
    long file = raw_address_open(address);
    struct raw_run *run = NULL;

    if (file < 0)
        return NULL;
    if (SYSCALL(lseek, file, 0, SEEK_END) >= (long)sizeof *run)
        run = mapped_or_null(
            SYSCALL(mmap, NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    SYSCALL(close, file);
    /* The stream's mappings inherit this. Else a first touch reads ahead, through the holes. */
    if (run) {
        SYSCALL(madvise, run, sizeof *run, MADV_RANDOM);
        touch_for_writing(&run->images);
    }
    return run && run->magic == RAW_RUN_MAGIC && run->version == RAW_VERSION && run->asked_hz &&
                   run->event_count <= RAW_MOST_EVENTS
               ? run
               : NULL;
}

static void remember_command(char *const arguments[])
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    const char *slash = path ? strrchr(path, '/') : NULL;
    const char *name = slash ? slash + 1 : path ? path : "";

    memcpy(program_name, name, strnlen(name, sizeof program_name - 1));
    arguments_keep(recording.run, arguments, program_command, sizeof program_command);
}

static bool open_image(enum raw_origin origin)
{
    struct image *image = recording.image;
    struct raw_run *run = recording.run;

    if (run->finished)
        return false;
    int error = stream_create(&image->stream, run, program_command);
    if (error) {
        raw_run_note_miss(run, RAW_MISS_NO_STREAM, -error, program_name);
        return false;
    }
    struct raw_header *header = image->stream.header;
    header->pid = image->pid = (int)SYSCALL(getpid);
    header->parent_pid = (int)SYSCALL(getppid);
    header->origin = origin;
    header->launched_as = launched_as;
    header->is_translated = translation_has_begun();
    header->tick_ns = (uint32_t)recording.tick_ns;
    header->start_ns = clock_now();
    header->start_cpu_ns = origin == RAW_BY_EXEC ? clock_read(CLOCK_PROCESS_CPUTIME_ID) : 0;
    if (header->start_cpu_ns > RAW_PLAIN_START_UP_NS) {
        struct rusage usage = {0};
        SYSCALL(getrusage, RUSAGE_THREAD, &usage);
        header->start_faults = (uint32_t)(usage.ru_minflt + usage.ru_majflt);
    }
    strcpy(header->name, program_name);
    image->is_recording = true;
    return true;
}

/* The kernel keeps other mappings at least this far below the top of the main stack. */
static struct stack_bounds main_stack(const void *top)
{
    enum { SURE_BYTES = 64 << 20 };
    struct rlimit limit = {0};

    SYSCALL(getrlimit, RLIMIT_STACK, &limit);
    uintptr_t size = limit.rlim_cur < SURE_BYTES ? limit.rlim_cur : SURE_BYTES;
    return (struct stack_bounds){(uintptr_t)top - size, (uintptr_t)top};
}

void recording_start(const char *address, char *const arguments[], struct raw_rank rank)
{
    if (strlen(address) >= sizeof recording.address || !(recording.run = map_run(address)))
        return;
    struct image *image = map_pages(sizeof *image);
    if (!image || SYSCALL(madvise, image, sizeof *image, MADV_WIPEONFORK) != 0)
        return;
    strcpy(recording.address, address);
    recording.tick_ns = clock_tick();
    recording.period_ns = sampler_period(recording.run->asked_hz);
    recording.begin_thread = thread_begin;
    recording.image = image;
    remember_command(arguments);
    launched_as = rank;
    unwind_init();
    threads_init();
    sampler_init();
    /* Events' sources may load libraries, and the trace's clock reads the environment. */
    if (recording.run->event_count || recording.run->traces)
        early_libc_init(arguments);
    regions_are_traced = recording.run->traces;
    if (regions_are_traced)
        ticks_init();
    counting_init();
    pthread_atfork(NULL, NULL, recording_follow_fork);

    if (!open_image(RAW_BY_EXEC))
        return;
    keep_startup_objects();

    struct thread *thread = thread_take();
    if (thread) {
        thread->stack = main_stack(arguments);
        thread->cpu_base_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
        thread_begin(thread);
        gauges_read();
    }
}

void recording_follow_fork(void)
{
    if (!recording.image || recording.is_abandoned)
        return;
    touch_for_writing(&recording.image->thread_count);
    if (recording.image->is_recording)
        return;
    touch_for_writing(&recording.run->images);
    counting_follow_fork();
    if (open_image(RAW_BY_FORK))
        thread_follow_fork();
    gauges_read();
}

void recording_settle(enum raw_ending ending)
{
    if (!is_recording() || SYSCALL(getpid) != recording.image->pid)
        return;
    struct raw_header *header = recording.image->stream.header;
    if (ending != RAW_NOT_ENDED) {
        ticks_calibrate();
        gauges_read();
        resident_peak_update();
        threads_settle();
        header->end_ns = clock_now();
        header->end_cpu_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    }
    if (!header->ending != !ending)
        recording.run->timers +=
            ending ? -(int)recording.image->timers : (int)recording.image->timers;
    header->ending = ending;
    counting_settle(ending);
    keep_await();
}

void recording_abandon(enum raw_miss_cause cause)
{
    if (!recording.image || recording.is_abandoned)
        return;
    recording_settle(RAW_ENDED_BY_EXIT);
    raw_run_note_miss(recording.run, cause, 0, program_name);
    recording.is_abandoned = true;
    recording.image->is_recording = false;
    threads_abandon();
}
