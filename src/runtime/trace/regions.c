#include "runtime/trace/regions.h"

#include "runtime/core/thread.h"
#include "runtime/trace/writer.h"

bool regions_are_traced;

static bool write_short(struct thread *thread, uint32_t number, uint64_t start, uint64_t end)
{
    struct trace_writer *writer = &thread->trace;

    if (!trace_enter(writer))
        return false;
    uint64_t gap = end - writer->last_time, ticks = end - start, *next = writer->next;
    bool fits = next != writer->limit && writer->owner == thread->number &&
                !((gap | ticks) >> RAW_SHORT_TICK_BITS | number >> RAW_SHORT_REGION_BITS);
    if (__builtin_expect(fits, 1)) {
        *next = (((uint64_t)number << RAW_SHORT_TICK_BITS | gap) << RAW_SHORT_TICK_BITS | ticks)
                    << 1 |
                1;
        writer->last_time = end;
        trace_commit(writer, next + 1);
    }
    trace_leave(writer);
    return fits;
}

void trace_region(uint32_t number, uint64_t start, uint64_t end, enum raw_trace_fate fate)
{
    struct thread *thread = recorded_thread();

    if (thread && (fate != RAW_TRACE_NESTED || !write_short(thread, number, start, end)))
        trace_write((struct raw_trace_event){.kind = RAW_TRACE_REGION,
                                             .detail = fate,
                                             .name = number,
                                             .time = end,
                                             .value = start},
                    NULL);
}
