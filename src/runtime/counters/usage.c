/* The totals that the kernel keeps for every thread, and that need no permission. */
#include "runtime/counters/usage.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/kernel_file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/resource.h>

enum figure {
    CPU_TIME,
    USER_TIME,
    SYSTEM_TIME,
    FAULTS,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    SWITCHES,
    VOLUNTARY,
    INVOLUNTARY,
    READ,
    WRITTEN,
    DISK_READ,
    DISK_WRITTEN,
    RESIDENT,
    PEAK,
    VIRTUAL,
    FIGURE_COUNT,
};

static const char *const names[FIGURE_COUNT] = {
    "task-clock",           "user-time",       "system-time",      "page-faults",
    "minor-faults",         "major-faults",    "context-switches", "voluntary-switches",
    "involuntary-switches", "read-bytes",      "written-bytes",    "disk-read-bytes",
    "disk-written-bytes",   "resident-memory", "peak-memory",      "virtual-memory",
};

/* The bits of a run of figures. */
#define FIGURES(first, last) ((2U << (last)) - (1U << (first)))

enum { TEXT_BYTES = 4096, PATH_BYTES = 48, STAT_TICK_NS = 10000000 };

struct usage {
    const struct counter_request *request;
    unsigned wanted;
    int tid;
    const int64_t *own_bytes; /* of that thread */
    char folder[PATH_BYTES];
    int64_t start[FIGURE_COUNT];
};

/* Spares each read a system call. 0 until the thread has started a part. */
static _Thread_local int own_tid;

/* These are for signal handlers too, so they do without stdio. */
static long read_thread_file(const struct usage *usage, const char *name, char *text)
{
    char path[2 * PATH_BYTES];

    strcpy(stpcpy(path, usage->folder), name);
    long length = kernel_file_text(path, text, TEXT_BYTES);
    return length == -ENOENT ? -ESRCH : length;
}

static int64_t number_at(const char *text)
{
    int64_t number = 0;

    while (*text == ' ' || *text == '\t')
        text++;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (*text - '0');
    return number;
}

static bool read_field(const char *text, const char *key, int64_t unit, int64_t *value)
{
    const char *found = strstr(text, key);

    if (found)
        *value = number_at(found + strlen(key)) * unit;
    return found;
}

static int take_rusage(int64_t *figures)
{
    struct rusage own = {0};
    int result = (int)SYSCALL(getrusage, RUSAGE_THREAD, &own);

    figures[USER_TIME] = own.ru_utime.tv_sec * 1000000000 + own.ru_utime.tv_usec * 1000;
    figures[SYSTEM_TIME] = own.ru_stime.tv_sec * 1000000000 + own.ru_stime.tv_usec * 1000;
    figures[MINOR_FAULTS] = own.ru_minflt;
    figures[MAJOR_FAULTS] = own.ru_majflt;
    figures[VOLUNTARY] = own.ru_nvcsw;
    figures[INVOLUNTARY] = own.ru_nivcsw;
    return result;
}

static int take_stat(const struct usage *usage, int64_t *figures)
{
    /* Counted from the first field after the thread's name. */
    enum { MINOR_FIELD = 7, MAJOR_FIELD = 9, USER_FIELD = 11, SYSTEM_FIELD = 12 };
    int64_t fields[SYSTEM_FIELD + 1];
    char text[TEXT_BYTES];
    long length = read_thread_file(usage, "stat", text);
    const char *at = strrchr(text, ')');

    for (int i = 0; i <= SYSTEM_FIELD; i++) {
        if (!at || !(at = strchr(at + 1, ' ')))
            return length < 0 ? (int)length : -ENODATA;
        fields[i] = number_at(at);
    }
    figures[USER_TIME] = fields[USER_FIELD] * STAT_TICK_NS;
    figures[SYSTEM_TIME] = fields[SYSTEM_FIELD] * STAT_TICK_NS;
    figures[MINOR_FAULTS] = fields[MINOR_FIELD];
    figures[MAJOR_FAULTS] = fields[MAJOR_FIELD];
    return 0;
}

static int take_status(const struct usage *usage, int64_t *figures)
{
    char text[TEXT_BYTES];
    long length = read_thread_file(usage, "status", text);

    if (length < 0)
        return (int)length;
    bool is_whole = read_field(text, "\nVmRSS:", 1024, &figures[RESIDENT]) &&
                    read_field(text, "\nVmHWM:", 1024, &figures[PEAK]) &&
                    read_field(text, "\nVmSize:", 1024, &figures[VIRTUAL]) &&
                    read_field(text, "\nvoluntary_ctxt_switches:", 1, &figures[VOLUNTARY]) &&
                    read_field(text, "\nnonvoluntary_ctxt_switches:", 1, &figures[INVOLUNTARY]);
    return is_whole ? 0 : -ENODATA;
}

static int take_io(const struct usage *usage, bool is_own, int64_t *figures)
{
    char text[TEXT_BYTES];
    int64_t own_bytes = own_read_bytes;
    long length = read_thread_file(usage, "io", text);

    /* Through the kernel, since that thread's memory may be gone. */
    if (length >= 0 && !is_own)
        length = kernel_file_read("/proc/thread-self/mem", (uintptr_t)usage->own_bytes, &own_bytes,
                                  sizeof own_bytes);
    if (length < 0)
        return (int)length;
    bool is_whole = read_field(text, "rchar:", 1, &figures[READ]) &&
                    read_field(text, "\nwchar:", 1, &figures[WRITTEN]) &&
                    read_field(text, "\nread_bytes:", 1, &figures[DISK_READ]) &&
                    read_field(text, "\nwrite_bytes:", 1, &figures[DISK_WRITTEN]);
    figures[READ] -= own_bytes;
    return is_whole ? 0 : -ENODATA;
}

static int take(const struct usage *usage, int64_t figures[FIGURE_COUNT])
{
    unsigned wanted = usage->wanted;
    bool is_own = own_tid == usage->tid;
    int result = 0;

    memset(figures, 0, FIGURE_COUNT * sizeof *figures);
    /* This also brings the times of getrusage up to date. */
    if (wanted & FIGURES(CPU_TIME, SYSTEM_TIME) &&
        !(figures[CPU_TIME] =
              (int64_t)clock_read(thread_clock(is_own ? 0 : usage->tid, CPU_CLOCK_EXACT))))
        return -ESRCH;
    if (wanted & FIGURES(USER_TIME, is_own ? INVOLUNTARY : MAJOR_FAULTS))
        result = is_own ? take_rusage(figures) : take_stat(usage, figures);
    if (result == 0 && wanted & FIGURES(READ, DISK_WRITTEN))
        result = take_io(usage, is_own, figures);
    if (result == 0 && (wanted & FIGURES(RESIDENT, VIRTUAL) ||
                        (!is_own && wanted & FIGURES(SWITCHES, INVOLUNTARY))))
        result = take_status(usage, figures);
    figures[FAULTS] = figures[MINOR_FAULTS] + figures[MAJOR_FAULTS];
    figures[SWITCHES] = figures[VOLUNTARY] + figures[INVOLUNTARY];
    return result;
}

int usage_reset(void *part)
{
    struct usage *usage = part;

    return take(usage, usage->start);
}

/* /proc may belong to another PID namespace, so it is asked for the thread's folder. */
static void adopt_thread(struct usage *usage, int tid)
{
    char link[PATH_BYTES - sizeof "/proc//"] = "";

    SYSCALL(readlinkat, 0, "/proc/thread-self", link, sizeof link - 1);
    strcpy(stpcpy(stpcpy(usage->folder, "/proc/"), link), "/");
    usage->tid = tid;
}

int usage_start(void *part, struct counter_problem *problem)
{
    struct usage *usage = part;
    int tid = (int)SYSCALL(gettid);

    if (usage->tid != tid)
        adopt_thread(usage, tid);
    own_tid = tid;
    usage->own_bytes = &own_read_bytes;
    int result = usage_reset(usage);
    if (result == -EMFILE || result == -ENFILE)
        return counter_fail(problem, COUNTER_NO_RESOURCE, result, "no file descriptor is free",
                            "raise the limit with `ulimit -n`");
    if (result != 0)
        return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                            "/proc does not show it to this process", NULL);
    return 0;
}

/* An event's code is its figure, and then the rate in kHz if it is an estimate of cycles. */
static int try_figure(enum figure figure, struct counter_event *event,
                      struct counter_problem *problem)
{
    event->code[0] = figure;
    return usage_start(&(struct usage){.wanted = 1U << figure}, problem);
}

int usage_try_cycles(uint64_t khz, struct counter_event *event, struct counter_problem *problem)
{
    event->code[1] = khz;
    return try_figure(CPU_TIME, event, problem);
}

static void give_trigger(enum figure figure, struct counter_event *event)
{
    static const struct {
        enum figure figure;
        uint64_t config;
    } triggers[] = {{CPU_TIME, PERF_COUNT_SW_TASK_CLOCK},
                    {FAULTS, PERF_COUNT_SW_PAGE_FAULTS},
                    {MINOR_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN},
                    {MAJOR_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MAJ}};

    for (size_t i = 0; i < sizeof triggers / sizeof *triggers; i++) {
        if (triggers[i].figure != figure)
            continue;
        event->has_trigger = true;
        event->trigger =
            (struct perf_code){.type = PERF_TYPE_SOFTWARE, .config = triggers[i].config};
    }
}

static int find(const char *name, struct counter_event *event, struct counter_problem *problem)
{
    for (unsigned figure = 0; figure < FIGURE_COUNT; figure++) {
        if (strcmp(name, names[figure]) != 0)
            continue;
        give_trigger(figure, event);
        return try_figure(figure, event, problem);
    }
    return -ENOENT;
}

int usage_open(const struct counter_request *request, void **part, struct counter_problem *problem)
{
    struct usage *usage = counter_allocate(sizeof *usage);

    if (!usage)
        return counter_fail_for_memory(problem);
    usage->request = request;
    for (size_t i = 0; i < request->count; i++)
        usage->wanted |= 1U << request->events[i].code[0];
    *part = usage;
    return 0;
}

int usage_read(void *part, int64_t *values, uint64_t *scaled)
{
    const struct usage *usage = part;
    int64_t figures[FIGURE_COUNT];
    int result = take(usage, figures);

    (void)scaled;
    for (size_t i = 0; i < usage->request->count && result == 0; i++) {
        const struct counter_event *event = &usage->request->events[i];
        int64_t value =
            figures[event->code[0]] - (event->is_instant ? 0 : usage->start[event->code[0]]);
        if (event->code[1])
            value = (int64_t)((double)value * (double)event->code[1] / KHZ_PER_GHZ);
        /* Another thread sees times rounded down to the ticks of /proc. */
        values[i] = value > 0 ? value : 0;
    }
    return result;
}

const struct counter_source usage_source = {
    .label = COUNTER_KERNEL,
    .find = find,
    .open = usage_open,
    USAGE_OPERATIONS,
};
