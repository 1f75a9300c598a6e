#include "pmu.h"

#include "stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_NUMBER = 100000, MOST = 64, CORE_FILE = FIRST_NUMBER - 100, WIDTH = 48 };

struct pmu pmu;

static struct event {
    uint64_t id; /* 0 if it is closed */
    struct perf_event_attr attr;
    struct event *leader;
    bool is_enabled, has_descriptor, is_mapped; /* either of the last two keeps it open */
    uint64_t count, enabled_ns, running_ns;
    struct perf_event_mmap_page page;
} events[MOST];

static int group_size(const struct event *leader)
{
    int size = 0;

    for (const struct event *event = events; event < events + MOST; event++)
        size += event->id && event->leader == leader;
    return size;
}

/* The register holds a negative number, as a real one does. Without rdpmc, the page shows only
 * what was counted when the thread last slept. */
static void update_page(struct event *event, bool sleeps)
{
    if (!pmu.allows_rdpmc && !sleeps)
        return;
    event->page = (struct perf_event_mmap_page){
        .lock = event->page.lock + 2,
        .index = pmu.allows_rdpmc ? (uint32_t)(event - events) + 1 : 0,
        .offset = (int64_t)event->count + (pmu.allows_rdpmc ? 1000 : 0),
        .time_enabled = event->leader->enabled_ns,
        .time_running = event->leader->running_ns,
        .cap_user_rdpmc = pmu.allows_rdpmc,
        .pmc_width = WIDTH,
    };
}

static void update_pages(bool sleeps)
{
    for (struct event *event = events; event < events + MOST; event++)
        if (event->id)
            update_page(event, sleeps);
}

uint64_t scripted_rdpmc(uint32_t number)
{
    pmu.rdpmcs++;
    return (events[number].count - (uint64_t)events[number].page.offset) & ((1ULL << WIDTH) - 1);
}

void pmu_run(uint64_t ns, double share, int core)
{
    for (struct event *event = events; event < events + MOST; event++) {
        if (!event->id || !event->leader->is_enabled)
            continue;
        bool runs = (int)(event->attr.config >> 32) == core &&
                    group_size(event->leader) <= pmu.counters - pmu.taken;
        uint64_t running_ns = runs ? (uint64_t)((double)ns * share) : 0;
        event->enabled_ns += ns;
        event->running_ns += running_ns;
        event->count +=
            running_ns * ((uint32_t)event->attr.config + 1) * (2 - event->attr.exclude_kernel);
    }
    update_pages(false);
}

static long open_event(const struct perf_event_attr *attr, long leader_number)
{
    static uint64_t last_id;
    struct event *leader = leader_number < 0 ? NULL : &events[leader_number - FIRST_NUMBER];
    struct event *event = leader ? leader : events;

    if (pmu.refuses_kernel_mode && !attr->exclude_kernel)
        return -EACCES;
    if (pmu.error || (pmu.missing_config && attr->config == pmu.missing_config))
        return pmu.error ? -pmu.error : -ENOENT;
    if (leader &&
        (group_size(leader) == pmu.counters || (leader->attr.config ^ attr->config) >> 32))
        return -EINVAL;
    for (struct event *other = event; other < events + MOST; other++)
        event = other->id ? other + 1 : event;
    *event = (struct event){.id = ++last_id, .attr = *attr, .leader = leader ? leader : event};
    update_page(event, true);
    event->has_descriptor = true;
    pmu.open_events++;
    pmu.open_descriptors++;
    return FIRST_NUMBER + (event - events);
}

static long read_event(const struct event *leader, uint64_t *words)
{
    bool is_group = leader->attr.read_format & PERF_FORMAT_GROUP;
    uint64_t *end = words;

    pmu.reads++;
    *end++ = is_group ? (uint64_t)group_size(leader) : leader->count;
    *end++ = leader->enabled_ns;
    *end++ = leader->running_ns;
    for (const struct event *event = events; event < events + MOST; event++)
        if (event->id && event->leader == leader) {
            if (is_group)
                *end++ = event->count;
            *end++ = event->id;
        }
    return (char *)end - (char *)words;
}

static long control(struct event *event, unsigned long request, uint64_t *id)
{
    if (request == PERF_EVENT_IOC_ID)
        *id = event->id;
    else if (request == PERF_EVENT_IOC_DISABLE)
        pmu_run(1, 1, pmu.is_hybrid ? BIG_CORE : 0);
    if (request != PERF_EVENT_IOC_ID)
        event->is_enabled = request == PERF_EVENT_IOC_ENABLE;
    return 0;
}

static long let_go(struct event *event, bool *hold)
{
    *hold = false;
    if (!event->has_descriptor && !event->is_mapped) {
        event->id = 0;
        pmu.open_events--;
    }
    return 0;
}

static long use_event(struct event *event, long call, long b, long c)
{
    if (!event->has_descriptor)
        return -EBADF;
    if (call == SYS_close) {
        pmu.open_descriptors--;
        return let_go(event, &event->has_descriptor);
    }
    return call == SYS_read    ? read_event(event, (uint64_t *)b)
           : call == SYS_ioctl ? control(event, (unsigned long)b, (uint64_t *)c)
                               : 0;
}

void pmu_close_descriptors(void)
{
    for (struct event *event = events; event < events + MOST; event++)
        use_event(event, SYS_close, 0, 0);
}

static long open_core_file(const char *path)
{
    if (!pmu.is_hybrid || strstr(path, "lowpower"))
        return -ENOENT;
    return CORE_FILE + (strstr(path, "cpu_core") ? BIG_CORE : SMALL_CORE);
}

long direct_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (pmu.counters == 0)
        return real_syscall(number, a, b, c, d, e, f);
    if (number == SYS_perf_event_open)
        return open_event((const struct perf_event_attr *)a, d);
    if (number == SYS_openat && strstr((const char *)b, "/devices/cpu_"))
        return open_core_file((const char *)b);
    if (number == SYS_openat && strstr((const char *)b, "paranoid"))
        return CORE_FILE + pmu.paranoia;
    if (number == SYS_pread64 && a >= CORE_FILE)
        return snprintf((char *)b, (size_t)c, "%ld\n", a - CORE_FILE);
    if (number == SYS_mmap && e >= FIRST_NUMBER) {
        events[e - FIRST_NUMBER].is_mapped = true;
        return (long)&events[e - FIRST_NUMBER].page;
    }
    if (number == SYS_munmap && (uintptr_t)a - (uintptr_t)events < sizeof events) {
        struct event *event = &events[((uintptr_t)a - (uintptr_t)events) / sizeof *events];
        return let_go(event, &event->is_mapped);
    }
    if (number == SYS_nanosleep)
        update_pages(true);
    if (a >= FIRST_NUMBER && a < FIRST_NUMBER + MOST)
        return use_event(&events[a - FIRST_NUMBER], number, b, c);
    return real_syscall(number, a, b, c, d, e, f);
}
