#include "runtime/trace/gauges.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/proc_file.h"
#include "runtime/core/thread.h"
#include "runtime/regions/regions.h"
#include "runtime/regions/ticks.h"
#include "runtime/trace/trace.h"

enum { INTERVAL_NS = 20000000, SHORTEST_SPAN_NS = 1000000 };

/* The second number of statm is the resident pages. */
static void read_memory(void)
{
    uint64_t pages = proc_second_number("/proc/self/statm");

    if (pages)
        trace_counter("Resident memory", TRACE_UNIT_BYTES, (double)(pages * PAGE_BYTES));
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
        trace_write((struct raw_trace_event){.kind = RAW_TRACE_COUNTER,
                                             .detail = TRACE_UNIT_CPUS,
                                             .time = trace->read_ticks,
                                             .value = raw_trace_bits(busy)},
                    "CPUs busy");
    }
    trace->read_ticks = region_ticks();
    trace->read_ns = now_ns;
    trace->read_cpu_ns = cpu_ns;
}

void gauges_read(void)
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
    read_memory();
    trace->is_reading = false;
}

void gauges_tick(void)
{
    if (is_tracing() && clock_now() >= recording.image->trace.due_ns)
        gauges_read();
}
