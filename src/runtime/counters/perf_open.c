/* Opens perf events in groups, and starts and stops them. */
#include "common/base/syscall.h"
#include "runtime/core/kernel_file.h"
#include "runtime/counters/memory.h"
#include "runtime/counters/perf_part.h"
#include "runtime/counters/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(struct perf_code) == sizeof((struct counter_event *)0)->code, "no room");

/* The PMU of each kind of core, if there are several. Else one, which is 0. */
struct core_kinds {
    uint64_t types[MOST_CORE_KINDS];
    size_t count;
};

static struct core_kinds core_kinds_for(uint32_t type)
{
    static const char *const paths[MOST_CORE_KINDS] = {
        "/sys/bus/event_source/devices/cpu_core/type",
        "/sys/bus/event_source/devices/cpu_atom/type",
        "/sys/bus/event_source/devices/cpu_lowpower/type",
    };
    struct core_kinds kinds = {0};
    char text[16];

    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
        for (size_t i = 0; i < MOST_CORE_KINDS; i++)
            if (kernel_file_text(paths[i], text, sizeof text) > 0)
                kinds.types[kinds.count++] = strtoul(text, NULL, 10);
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
        struct perf_descriptor descriptor;
        int result = perf_descriptor_open(&descriptor, &attr, -1);
        if (result != 0)
            return perf_diagnose(result, &attr, problem);
        perf_descriptor_close(&descriptor);
    }
    memcpy(event->code, &code, sizeof code);
    /* No one counter of a split event sees it cross a threshold. */
    event->can_notify = kinds.count == 1;
    return 0;
}

static void close_counters(struct perf_part *part)
{
    for (size_t i = part->count + part->trigger_count; i-- > 0;) {
        /* A forked child has the descriptors, but not the pages. */
        if (part->counters[i].page && is_this_generation(part->generation))
            SYSCALL(munmap, part->counters[i].page, PAGE_BYTES);
        perf_descriptor_close(&part->counters[i].descriptor);
    }
    part->count = part->trigger_count = 0;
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
    /* A group for another kind of core cannot be tried out, and might never run. */
    if (part->split_events)
        return false;
    attr.disabled = 0;
    if (perf_descriptor_open(&counter->descriptor, &attr, leader->descriptor.number) != 0)
        return false;
    leader->group_size++;
    if (!perf_needs_pmu(attr.type) || gets_to_run(part, leader))
        return true;
    leader->group_size--;
    perf_descriptor_close(&counter->descriptor);
    return false;
}

/* What does not fit in a group starts the next, and the kernel lets the groups take turns. */
static int open_kind(struct perf_part *part, size_t kind, struct counter_problem *problem)
{
    const struct counter_request *request = part->request;
    struct perf_counter *leader = NULL;
    bool leader_needs_pmu = false;

    for (size_t i = 0; i < request->count; i++) {
        struct perf_code code = code_of(&request->events[i]);
        struct core_kinds kinds = core_kinds_for(code.type);
        if (kind >= kinds.count)
            continue;
        struct perf_event_attr attr = attr_of(code, request->domains, kinds.types[kind]);
        struct perf_counter *counter = &part->counters[part->count];
        *counter = (struct perf_counter){.event = i};
        attr.read_format |= part->is_single ? 0 : PERF_FORMAT_GROUP;
        part->split_events |= (uint64_t)(kinds.count > 1) << i;
        if (!leader || leader_needs_pmu != perf_needs_pmu(attr.type) ||
            !join(part, leader, counter, attr)) {
            int result = perf_descriptor_open(&counter->descriptor, &attr, -1);
            if (result != 0)
                return perf_diagnose(result, &attr, problem);
            leader = counter;
            leader->group_size = 1;
            leader_needs_pmu = perf_needs_pmu(attr.type);
        }
        part->count++;
    }
    return 0;
}

/* Its signal would kill the next program. The descriptor closes too late in an exec, or not at all
 * if a child has a copy. Kernels before 5.13 refuse the remedy. */
static int open_trigger(struct perf_descriptor *descriptor, struct perf_event_attr attr)
{
    attr.remove_on_exec = 1;
    int result = perf_descriptor_open(descriptor, &attr, -1);
    attr.remove_on_exec = 0;
    return result == -EINVAL ? perf_descriptor_open(descriptor, &attr, -1) : result;
}

static int open_triggers(struct perf_part *part, struct counter_problem *problem)
{
    const struct counter_request *request = part->request;

    for (size_t i = 0; i < request->count; i++) {
        if (request->thresholds[i] == 0)
            continue;
        struct perf_event_attr attr = attr_of(code_of(&request->events[i]), request->domains, 0);
        struct perf_counter *trigger = &part->counters[part->count + part->trigger_count];
        *trigger = (struct perf_counter){.event = i, .group_size = 1};
        attr.sample_period = (uint64_t)request->thresholds[i];
        int result = open_trigger(&trigger->descriptor, attr);
        part->trigger_count += result == 0;
        if (result != 0 || (result = perf_descriptor_signal(&trigger->descriptor)) != 0)
            return perf_diagnose(result, &attr, problem);
    }
    return 0;
}

static bool map_counters(struct perf_part *part)
{
    for (struct perf_counter *counter = part->counters; counter < part->counters + part->count;
         counter++) {
        if (part->split_events ||
            !perf_needs_pmu(code_of(&part->request->events[counter->event]).type))
            return false;
        counter->page = mapped_or_null(
            SYSCALL(mmap, NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, counter->descriptor.number, 0));
        if (!counter->page)
            return false;
    }
    return true;
}

static int open_counters(struct perf_part *part, struct counter_problem *problem)
{
    int result = 0;

    close_counters(part);
    part->generation = counter_generation();
    for (size_t kind = 0; kind < MOST_CORE_KINDS && result == 0; kind++)
        result = open_kind(part, kind, problem);
    if (result == 0 && (result = open_triggers(part, problem)) == 0) {
        part->has_pages = map_counters(part);
        part->tid = (int)SYSCALL(gettid);
        part->thread = __builtin_thread_pointer();
    }
    return result;
}

int perf_open(const struct counter_request *request, void **state, struct counter_problem *problem)
{
    struct perf_part *part =
        counter_allocate(sizeof *part + request->count * MOST_CORE_KINDS * sizeof *part->counters);

    if (!part)
        return counter_fail_for_memory(problem);
    part->request = request;
    part->is_single = request->count == 1;
    int result = open_counters(part, problem);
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
    if (!is_this_generation(part->generation) || part->tid != SYSCALL(gettid))
        return false;
    for (size_t i = 0; i < part->count + part->trigger_count; i++)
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
    for (size_t i = 0; i < part->count + part->trigger_count && result == 0;
         i += part->counters[i].group_size)
        result = (int)SYSCALL(ioctl, part->counters[i].descriptor.number, PERF_EVENT_IOC_ENABLE, 0);
    if (result == 0)
        return 0;
    close_counters(part);
    return counter_fail(problem, COUNTER_REFUSED, result, "the kernel would not start it", NULL);
}

void perf_stop(void *state)
{
    struct perf_part *part = state;

    for (size_t i = 0; i < part->count + part->trigger_count; i += part->counters[i].group_size)
        if (perf_descriptor_is_ours(&part->counters[i].descriptor))
            SYSCALL(ioctl, part->counters[i].descriptor.number, PERF_EVENT_IOC_DISABLE, 0);
    /* A trigger is now part of the way through its period. */
    if (part->trigger_count > 0)
        part->tid = 0;
}
