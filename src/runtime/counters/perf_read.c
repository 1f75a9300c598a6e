/* Reads perf events: with rdpmc where that is right, else through the kernel. */
#include "common/base/syscall.h"
#include "runtime/core/kernel_file.h"
#include "runtime/counters/cpu_x86_64.h"
#include "runtime/counters/perf_part.h"

#include <errno.h>
#include <stdatomic.h>

/* The counters of a split event start and are read one after another, so their times differ. */
#define SPLIT_SLACK 0.99

static inline __attribute__((always_inline)) bool read_words(const struct perf_counter *counter,
                                                             uint64_t *words, size_t count)
{
    long length = SYSCALL(read, counter->descriptor.number, words, count * sizeof *words);

    if (length > 0)
        own_read_bytes += length;
    return length == (long)(count * sizeof *words);
}

static inline __attribute__((always_inline)) int read_single(const struct perf_counter *counter,
                                                             struct perf_reading *reading)
{
    uint64_t words[4] = {0};

    if (!read_words(counter, words, 4) || words[3] != counter->descriptor.id)
        return -EBADF;
    *reading = (struct perf_reading){words[0], words[1], words[2]};
    return 0;
}

int perf_read_group(const struct perf_part *part, const struct perf_counter *leader,
                    struct perf_reading *readings)
{
    /* The number of counters and the two times, then each counter's count and id. */
    enum { HEAD = 3 };
    uint64_t words[HEAD + 2 * COUNTER_SET_MOST];

    if (part->is_single)
        return read_single(leader, readings);
    if (!read_words(leader, words, HEAD + 2 * leader->group_size))
        return -EBADF;
    for (size_t i = 0; i < leader->group_size; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the kernel wrote it */
        if (words[HEAD + 2 * i + 1] != leader[i].descriptor.id)
            return -EBADF;
        readings[i] = (struct perf_reading){words[HEAD + 2 * i], words[1], words[2]};
    }
    return 0;
}

int perf_reset(void *state)
{
    struct perf_part *part = state;
    struct perf_reading readings[COUNTER_SET_MOST];

    for (struct perf_counter *leader = part->counters; leader < part->counters + part->count;
         leader += leader->group_size) {
        int result = perf_read_group(part, leader, readings);
        if (result != 0)
            return result;
        for (size_t i = 0; i < leader->group_size; i++)
            leader[i].start = readings[i];
    }
    return 0;
}

/* Fails unless the counter is on the PMU now, and has been since its start. */
static bool read_page(const struct perf_counter *counter, int64_t *value)
{
    const volatile struct perf_event_mmap_page *page = counter->page;
    uint32_t version;

    do {
        version = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        uint32_t index = page->index, unused_bits = 64 - page->pmc_width;
        if (!page->cap_user_rdpmc || index == 0 || unused_bits >= 64 ||
            page->time_enabled - page->time_running !=
                counter->start.enabled_ns - counter->start.running_ns)
            return false;
        int64_t raw = (int64_t)(read_pmu_counter(index - 1) << unused_bits) >> unused_bits;
        *value = page->offset + raw - (int64_t)counter->start.count;
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != version);
    return true;
}

static bool read_pages(const struct perf_part *part, int64_t *values)
{
    if (part->thread != __builtin_thread_pointer())
        return false;
    for (size_t i = 0; i < part->count; i++)
        if (!read_page(&part->counters[i], &values[part->counters[i].event]))
            return false;
    return true;
}

/* Adds up each event's counters since their start. It was enabled for the least of their times. */
static int sum_counters(const struct perf_part *part, struct perf_reading *sums)
{
    struct perf_reading readings[COUNTER_SET_MOST];

    for (size_t i = 0; i < part->request->count; i++)
        sums[i] = (struct perf_reading){.enabled_ns = UINT64_MAX};
    for (const struct perf_counter *leader = part->counters; leader < part->counters + part->count;
         leader += leader->group_size) {
        int result = perf_read_group(part, leader, readings);
        if (result != 0)
            return result;
        for (size_t i = 0; i < leader->group_size; i++) {
            struct perf_reading *sum = &sums[leader[i].event];
            uint64_t enabled_ns = readings[i].enabled_ns - leader[i].start.enabled_ns;
            sum->count += readings[i].count - leader[i].start.count;
            sum->running_ns += readings[i].running_ns - leader[i].start.running_ns;
            sum->enabled_ns = enabled_ns < sum->enabled_ns ? enabled_ns : sum->enabled_ns;
        }
    }
    return 0;
}

static __attribute__((noinline)) int read_scaled(const struct perf_part *part, int64_t *values,
                                                 uint64_t *scaled)
{
    struct perf_reading sums[COUNTER_SET_MOST];
    size_t count = part->request->count;
    int result = sum_counters(part, sums);

    for (size_t i = 0; i < count && result == 0; i++) {
        double running = (double)sums[i].running_ns, enabled = (double)sums[i].enabled_ns;
        values[i] = (int64_t)sums[i].count;
        if (running >= enabled * (part->split_events >> i & 1 ? SPLIT_SLACK : 1))
            continue;
        if (running == 0)
            return -ENODATA;
        values[i] = (int64_t)((double)values[i] * enabled / running + 0.5);
        *scaled |= 1ULL << i;
    }
    return result;
}

int perf_read(void *state, int64_t *values, uint64_t *scaled)
{
    const struct perf_part *part = state;
    const struct perf_counter *only = part->counters;
    struct perf_reading now;

    if (part->has_pages && read_pages(part, values))
        return 0;
    /* The usual kernel event needs no scaling, and no further call. */
    if (part->count == 1 && !part->has_pages) {
        if (read_single(only, &now) != 0)
            return -EBADF;
        *values = (int64_t)(now.count - only->start.count);
        if (now.enabled_ns == now.running_ns)
            return 0;
    }
    return read_scaled(part, values, scaled);
}
