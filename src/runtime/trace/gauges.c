#include "runtime/trace/gauges.h"

#include "common/base/decimal.h"
#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/kernel_file.h"
#include "runtime/core/thread.h"
#include "runtime/core/ticks.h"
#include "runtime/trace/trace.h"
#include "runtime/trace/writer.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { INTERVAL_NS = 20000000, SHORTEST_SPAN_NS = 1000000 };

static void write_counter(const char *name, enum trace_unit unit, uint64_t ticks, double value)
{
    trace_write((struct raw_trace_event){.kind = RAW_TRACE_COUNTER,
                                         .detail = unit,
                                         .time = ticks,
                                         .value = raw_trace_bits(value)},
                name);
}

static void write_memory(uint64_t ticks, uint64_t pages)
{
    if (pages)
        write_counter("Resident memory", TRACE_UNIT_BYTES, ticks, (double)(pages * PAGE_BYTES));
}

/* This process's number in the launcher's /proc; 0 if it sees another. */
static uint64_t number_in_proc(void)
{
    char number[DECIMAL_BYTES + 1] = "";
    struct stat proc = {0};

    if (SYSCALL(newfstatat, AT_FDCWD, "/proc/self", &proc, 0) == 0 &&
        proc.st_dev == recording.run->proc_device)
        SYSCALL(readlinkat, AT_FDCWD, "/proc/self", number, sizeof number - 1);
    return decimal_get(number);
}

/* Enters the launcher's answer, at the moment of the question, and asks again. */
static void ask_for_memory(struct trace_image *trace)
{
    _Atomic uint64_t *word =
        &recording.run->memory[recording.image->stream.image % RAW_MEMORY_WORDS];
    uint64_t question = trace->number_in_proc << RAW_MEMORY_PAGE_BITS;
    uint64_t pages = atomic_exchange(word, question) ^ question;

    if (trace->asked_ticks && !(pages >> RAW_MEMORY_PAGE_BITS))
        write_memory(trace->asked_ticks, pages);
    trace->asked_ticks = region_ticks();
}

/* The second number of statm is the resident pages. */
static void read_memory(struct trace_image *trace)
{
    char text[64];

    kernel_file_text("/proc/self/statm", text, sizeof text);
    write_memory(region_ticks(), decimal_second(text));
    trace->asked_ticks = 0;
    trace->number_in_proc = number_in_proc();
}

/* A track holds its value until the next, so a span's mean is entered at the span's start. That
 * also covers a sleep, in which there are no ticks. */
static void read_cpu(struct trace_image *trace, uint64_t now_ns)
{
    if (now_ns < trace->read_ns + SHORTEST_SPAN_NS)
        return;
    uint64_t cpu_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    if (trace->read_ns) {
        double busy = (double)(cpu_ns - trace->read_cpu_ns) / (double)(now_ns - trace->read_ns);
        write_counter("CPUs busy", TRACE_UNIT_CPUS, trace->read_ticks, busy);
    }
    trace->read_ticks = region_ticks();
    trace->read_ns = now_ns;
    trace->read_cpu_ns = cpu_ns;
}

static void read_gauges(bool is_tick)
{
    if (!is_tracing())
        return;
    struct trace_image *trace = &recording.image->trace;
    struct thread *thread = recorded_thread();

    ticks_mark();
    if (!thread || thread->trace.is_busy || trace->is_full ||
        atomic_exchange(&trace->is_reading, true))
        return;
    uint64_t now_ns = clock_now();
    trace->due_ns = now_ns + INTERVAL_NS;
    read_cpu(trace, now_ns);
    if (trace->number_in_proc && (is_tick || trace->asked_ticks))
        ask_for_memory(trace);
    if (!is_tick)
        read_memory(trace);
    trace->is_reading = false;
}

void gauges_tick(void)
{
    if (is_tracing() && clock_now() >= recording.image->trace.due_ns)
        read_gauges(true);
}

void gauges_read(void)
{
    read_gauges(false);
}
