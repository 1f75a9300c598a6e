/* Reads perf events: with rdpmc where that is right, else through the kernel. */
#include "common/base/syscall.h"
#include "runtime/core/kernel_file.h"
#include "runtime/counters/perf_part.h"

#include <errno.h>

/* The counters of a split event start and are read one after another, so their times differ. */
#define SPLIT_SLACK 0.99

static bool read_words(const struct perf_counter *counter, uint64_t *words, size_t count)
{
    long length = SYSCALL(read, counter->descriptor.number, words, count * sizeof *words);

    if (length > 0)
        own_read_bytes += length;
    return length == (long)(count * sizeof *words);
}

static int read_single(const struct perf_counter *counter, struct perf_reading *reading)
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

static int read_group(const struct perf_part *part, const struct perf_counter *leader,
                      struct perf_reading *readings)
{
    return (part->is_mapped_only ? perf_read_mapped : perf_read_group)(part, leader, readings);
}

int perf_reset(void *state)
{
    struct perf_part *part = state;
    struct perf_reading readings[COUNTER_SET_MOST];

    for (struct perf_counter *leader = part->counters; leader < part->counters + part->count;
         leader += leader->group_size) {
        int result = read_group(part, leader, readings);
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
    struct perf_reading now;

    if (!perf_read_page(counter, true, &now) ||
        now.enabled_ns - now.running_ns != counter->start.enabled_ns - counter->start.running_ns)
        return false;
    *value = (int64_t)(now.count - counter->start.count);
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
        int result = read_group(part, leader, readings);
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

static int read_scaled(const struct perf_part *part, int64_t *values, uint64_t *scaled)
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

    if (part->has_pages && read_pages(part, values))
        return 0;
    return read_scaled(part, values, scaled);
}
