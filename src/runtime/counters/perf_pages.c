/* Reads perf events from their mapped pages, with no descriptor. */
#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/counters/cpu_x86_64.h"
#include "runtime/counters/perf_part.h"

#include <errno.h>
#include <stdatomic.h>

enum { FIRST_NAP_NS = 1000, LONGEST_NAP_NS = 1000000 };

/* The first page follows only hardware counters. A kernel event writes a record each time it
 * grows, whose last word is its count; the ring is read-only, and so never fills. */
void perf_choose_keeping(struct perf_counter *counter, struct perf_event_attr *attr)
{
    counter->keeping = perf_needs_pmu(attr->type)                ? KEPT_BY_PMU
                       : perf_is_clock(attr->type, attr->config) ? KEPT_BY_CLOCK
                                                                 : KEPT_IN_RING;
    if (counter->keeping != KEPT_IN_RING)
        return;
    attr->sample_period = 1;
    attr->sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ;
    attr->read_format = 0;
}

size_t perf_mapped_bytes(const struct perf_counter *counter)
{
    return counter->keeping == KEPT_IN_RING ? 2 * PAGE_BYTES : PAGE_BYTES;
}

bool perf_read_page(const struct perf_counter *counter, bool is_own, struct perf_reading *reading)
{
    const volatile struct perf_event_mmap_page *page = counter->page;
    uint32_t version;
    bool is_live;

    do {
        version = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        uint32_t index = page->index, unused_bits = 64 - page->pmc_width;
        is_live = page->cap_user_rdpmc && index != 0 && unused_bits < 64;
        *reading =
            (struct perf_reading){(uint64_t)page->offset, page->time_enabled, page->time_running};
        if (is_live && is_own)
            reading->count +=
                (uint64_t)((int64_t)(read_pmu_counter(index - 1) << unused_bits) >> unused_bits);
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != version || version % 2);
    return is_live;
}

static uint64_t count_in_ring(const volatile struct perf_event_mmap_page *page)
{
    const volatile uint64_t *ring = (const volatile uint64_t *)page + PAGE_BYTES / sizeof *ring;
    uint64_t head, count;

    do {
        head = page->data_head;
        count = head ? ring[(head - sizeof *ring) % PAGE_BYTES / sizeof *ring] : 0;
    } while (page->data_head - head > PAGE_BYTES / 2);
    return count;
}

/* Where rdpmc is forbidden, a page is brought up to date only as its thread leaves the CPU. */
static void leave_cpu(const struct perf_counter *counter)
{
    uint32_t version = counter->page->lock;

    for (long ns = FIRST_NAP_NS; counter->page->lock == version && ns < LONGEST_NAP_NS; ns *= 10)
        SYSCALL(nanosleep, &(struct timespec){.tv_nsec = ns}, NULL);
}

static bool is_on_cpu(int tid)
{
    clockid_t clock = thread_clock(tid, CPU_CLOCK_EXACT);
    uint64_t before_ns = clock_read(clock);

    return clock_read(clock) != before_ns;
}

static int read_hardware(const struct perf_part *part, const struct perf_counter *counter,
                         struct perf_reading *reading)
{
    bool is_own = part->thread == __builtin_thread_pointer();

    if (is_own && !counter->page->cap_user_rdpmc)
        leave_cpu(counter);
    bool is_live = perf_read_page(counter, is_own, reading);
    return !is_own && (is_live || is_on_cpu(part->tid)) ? -EAGAIN : 0;
}

int perf_read_mapped(const struct perf_part *part, const struct perf_counter *leader,
                     struct perf_reading *readings)
{
    if (leader->keeping == KEPT_BY_PMU)
        return read_hardware(part, leader, readings);
    *readings =
        (struct perf_reading){.count = leader->keeping == KEPT_IN_RING
                                           ? count_in_ring(leader->page)
                                           : clock_read(thread_clock(part->tid, CPU_CLOCK_EXACT))};
    return leader->keeping == KEPT_BY_CLOCK && !readings->count ? -ESRCH : 0;
}
