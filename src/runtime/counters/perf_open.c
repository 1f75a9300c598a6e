/* Opens perf events in groups, and starts and stops them. */
#include "common/base/decimal.h"
#include "common/base/syscall.h"
#include "runtime/core/aside.h"
#include "runtime/core/kernel_file.h"
#include "runtime/counters/memory.h"
#include "runtime/counters/perf_part.h"
#include "runtime/counters/process.h"

#include <errno.h>
#include <string.h>

_Static_assert(sizeof(struct perf_code) == sizeof((struct counter_event *)0)->code, "no room");

static bool is_generic(uint32_t type)
{
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE;
}

static struct core_kinds core_kinds_for(uint32_t type)
{
    static const char *const paths[MOST_CORE_KINDS] = {
        "/sys/bus/event_source/devices/cpu_core/type",
        "/sys/bus/event_source/devices/cpu_atom/type",
        "/sys/bus/event_source/devices/cpu_lowpower/type",
    };
    struct core_kinds kinds = {0};
    char text[16];

    if (is_generic(type))
        for (size_t i = 0; i < MOST_CORE_KINDS; i++)
            if (kernel_file_text(paths[i], text, sizeof text) > 0)
                kinds.types[kinds.count++] = decimal_get(text);
    return kinds.count > 1 ? kinds : (struct core_kinds){.count = 1};
}

static struct perf_code code_of(const struct counter_event *event)
{
    struct perf_code code;

    memcpy(&code, event->code, sizeof code);
    return code;
}

static struct perf_event_attr attr_of(struct perf_code code, unsigned domains, uint64_t core_type)
{
    domains = code.domains ? code.domains : domains;
    return (struct perf_event_attr){
        .type = code.type,
        .size = sizeof(struct perf_event_attr),
        .config = code.config | core_type << PERF_PMU_TYPE_SHIFT,
        .config1 = code.config1,
        .config2 = code.config2,
        .read_format =
            PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID,
        .disabled = 1,
        .exclude_user = !(domains & COUNTER_USER_MODE),
        .exclude_kernel = !(domains & COUNTER_KERNEL_MODE),
        .exclude_hv = domains != (COUNTER_USER_MODE | COUNTER_KERNEL_MODE),
    };
}

int perf_try(struct perf_code code, struct counter_event *event, struct counter_problem *problem)
{
    struct core_kinds kinds = core_kinds_for(code.type);

    for (size_t kind = 0; kind < kinds.count; kind++) {
        struct perf_event_attr attr = attr_of(code, COUNTER_USER_MODE, kinds.types[kind]);
        int result = perf_event_try(attr);
        if (result != 0)
            return perf_diagnose(result, &attr, problem);
    }
    memcpy(event->code, &code, sizeof code);
    /* No one counter of a split event sees it cross a threshold. */
    event->has_trigger = kinds.count == 1 && code.domains != COUNTER_KERNEL_MODE;
    event->trigger = code;
    return 0;
}

static void close_descriptors(struct perf_part *part)
{
    for (size_t i = part->count; i-- > 0;) {
        if (part->counters[i].descriptor.id)
            perf_descriptor_close(&part->counters[i].descriptor);
        part->counters[i].descriptor.id = 0;
    }
}

static void close_counters(struct perf_part *part)
{
    close_descriptors(part);
    /* A forked child has the descriptors, but not the pages. */
    for (size_t i = part->count; i-- > 0;)
        if (part->counters[i].page && is_this_generation(part->generation))
            SYSCALL(munmap, part->counters[i].page, perf_mapped_bytes(&part->counters[i]));
    part->count = 0;
    part->tid = 0;
}

/* The kernel accepts a group that would fit an idle PMU, and then never runs it if a watchdog
 * holds one of the counters. */
static bool gets_to_run(const struct perf_part *part, const struct perf_counter *leader)
{
    struct perf_reading before[COUNTER_SET_MOST], after[COUNTER_SET_MOST];

    if (perf_read_group(part, leader, before) != 0)
        return false;
    SYSCALL(ioctl, leader->descriptor.number, PERF_EVENT_IOC_ENABLE, 0);
    SYSCALL(ioctl, leader->descriptor.number, PERF_EVENT_IOC_DISABLE, 0);
    return perf_read_group(part, leader, after) == 0 && after->running_ns > before->running_ns;
}

static bool join(const struct perf_part *part, struct perf_counter *leader,
                 struct perf_counter *counter, struct perf_event_attr attr)
{
    /* A group cannot be tried out for another kind of core, or for a thread that waits for this. */
    if (part->split_events || part->is_mapped_only)
        return false;
    attr.disabled = 0;
    if (perf_descriptor_open(&counter->descriptor, &attr, part->tid, leader->descriptor.number) !=
        0)
        return false;
    leader->group_size++;
    if (!perf_needs_pmu(attr.type) || gets_to_run(part, leader))
        return true;
    leader->group_size--;
    perf_descriptor_close(&counter->descriptor);
    return false;
}

/* What does not fit in a group starts the next, and the kernel lets the groups take turns. */
static int open_kind(struct perf_part *part, size_t kind)
{
    const struct counter_request *request = part->request;
    struct perf_counter *leader = NULL;
    bool leader_needs_pmu = false;

    for (size_t i = 0; i < request->count; i++) {
        struct perf_code code = code_of(&request->events[i]);
        struct core_kinds kinds =
            is_generic(code.type) ? part->kinds : (struct core_kinds){.count = 1};
        if (kind >= kinds.count)
            continue;
        struct perf_event_attr attr = attr_of(code, request->domains, kinds.types[kind]);
        struct perf_counter *counter = &part->counters[part->count];
        *counter = (struct perf_counter){.event = i};
        if (part->is_mapped_only)
            perf_choose_keeping(counter, &attr);
        else if (!part->is_single)
            attr.read_format |= PERF_FORMAT_GROUP;
        part->split_events |= (uint64_t)(kinds.count > 1) << i;
        if (!leader || leader_needs_pmu != perf_needs_pmu(attr.type) ||
            !join(part, leader, counter, attr)) {
            int result = perf_descriptor_open(&counter->descriptor, &attr, part->tid, -1);
            if (result != 0) {
                part->refused = attr;
                return result;
            }
            leader = counter;
            leader->group_size = 1;
            leader_needs_pmu = perf_needs_pmu(attr.type);
        }
        part->count++;
    }
    return 0;
}

static bool map_counters(struct perf_part *part)
{
    for (struct perf_counter *counter = part->counters; counter < part->counters + part->count;
         counter++) {
        counter->page = mapped_or_null(SYSCALL(mmap, NULL, perf_mapped_bytes(counter), PROT_READ,
                                               MAP_SHARED, counter->descriptor.number, 0));
        if (!counter->page)
            return false;
    }
    return true;
}

static int open_kinds(struct perf_part *part)
{
    int result = 0;

    for (size_t kind = 0; kind < MOST_CORE_KINDS && result == 0; kind++)
        result = open_kind(part, kind);
    return result;
}

static int enable(const struct perf_part *part)
{
    int result = 0;

    for (size_t i = 0; i < part->count && result == 0; i += part->counters[i].group_size)
        result = (int)SYSCALL(ioctl, part->counters[i].descriptor.number, PERF_EVENT_IOC_ENABLE, 0);
    return result;
}

enum { NOT_MAPPED = 1 };

static long run_by_pages(void *state)
{
    struct perf_part *part = state;
    int result = open_kinds(part);

    if (result == 0)
        result = map_counters(part) ? enable(part) : NOT_MAPPED;
    close_descriptors(part);
    return result;
}

static bool needs_pmu_for(const struct counter_request *request, size_t least_events)
{
    size_t count = 0;

    for (size_t i = 0; i < request->count; i++)
        count += perf_needs_pmu(code_of(&request->events[i]).type);
    return count >= least_events;
}

static int open_with_descriptors(struct perf_part *part)
{
    int result = open_kinds(part);

    for (size_t i = 0; i < part->count && result == 0; i++)
        perf_descriptor_move_high(&part->counters[i].descriptor);
    part->has_pages = result == 0 && !part->split_events &&
                      needs_pmu_for(part->request, part->request->count) && map_counters(part);
    return result;
}

static int open_counters(struct perf_part *part, struct counter_problem *problem)
{
    close_counters(part);
    part->generation = counter_generation();
    part->tid = (int)SYSCALL(gettid);
    part->thread = __builtin_thread_pointer();
    int result =
        part->is_mapped_only ? (int)run_aside(run_by_pages, part) : open_with_descriptors(part);
    if (result == 0)
        return 0;
    close_counters(part);
    if (result != NOT_MAPPED)
        return perf_diagnose(result, &part->refused, problem);
    return counter_fail(problem, COUNTER_NO_RESOURCE, -ENOMEM, "no more memory may be locked",
                        "count fewer events, or raise the limit with `ulimit -l`");
}

int perf_open(const struct counter_request *request, void **state, struct counter_problem *problem)
{
    struct perf_part *part =
        counter_allocate(sizeof *part + request->count * MOST_CORE_KINDS * sizeof *part->counters);

    if (!part)
        return counter_fail_for_memory(problem);
    part->request = request;
    part->is_single = request->count == 1;
    part->is_mapped_only = request->shuns_descriptors || !needs_pmu_for(request, 1);
    for (size_t i = 0; i < request->count && !part->kinds.count; i++)
        if (is_generic(code_of(&request->events[i]).type))
            part->kinds = core_kinds_for(PERF_TYPE_HARDWARE);
    int result = part->is_mapped_only ? 0 : open_counters(part, problem);
    if (result == 0)
        *state = part;
    else
        perf_close(part);
    return result;
}

void perf_close(void *part)
{
    close_counters(part);
    counter_release(part);
}

static bool is_fit_for_caller(const struct perf_part *part)
{
    if (part->is_mapped_only || !is_this_generation(part->generation) ||
        part->tid != SYSCALL(gettid))
        return false;
    for (size_t i = 0; i < part->count; i++)
        if (!perf_descriptor_is_ours(&part->counters[i].descriptor))
            return false;
    return true;
}

int perf_start(void *state, struct counter_problem *problem)
{
    struct perf_part *part = state;
    int result = is_fit_for_caller(part) ? 0 : open_counters(part, problem);

    if (result != 0)
        return result;
    result = perf_reset(part);
    if (result == 0 && !part->is_mapped_only)
        result = enable(part);
    if (result == 0)
        return 0;
    close_counters(part);
    return counter_fail(problem, COUNTER_REFUSED, result, "the kernel would not start it", NULL);
}

void perf_stop(void *state)
{
    struct perf_part *part = state;

    if (part->is_mapped_only)
        close_counters(part);
    for (size_t i = 0; i < part->count; i += part->counters[i].group_size)
        if (perf_descriptor_is_ours(&part->counters[i].descriptor))
            SYSCALL(ioctl, part->counters[i].descriptor.number, PERF_EVENT_IOC_DISABLE, 0);
}
