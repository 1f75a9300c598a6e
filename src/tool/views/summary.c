#include "tool/views/summary.h"

#include "common/base/alloc.h"
#include "common/base/hash.h"

#include <string.h>

const char *const *trigger_names(uint32_t triggers)
{
    static const char *const names[][3] = {{NULL}, {"perf"}, {"timer"}, {"perf", "timer"}};

    return names[triggers & (TRIGGER_PERF | TRIGGER_TIMER)];
}

bool summary_lists(const struct selection *selection, uint64_t start_ns, uint64_t end_ns,
                   struct cost cost)
{
    const struct filter *filter = &selection->filter;

    return !cost_is_zero(cost) ||
           (!filter->function && !filter->region && end_ns >= filter->from_ns &&
            (!filter->to_ns || start_ns < filter->to_ns));
}

static uint64_t kernel_account(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    uint64_t sum = 0;

    if (selection->filter.threads.count) {
        for (size_t i = 0; i < profile->threads.count; i++)
            sum += selection->threads[i] ? profile->threads.items[i].cpu_ns : 0;
    } else if (selection->filter.only_ranks || filter_picks_threads(&selection->filter)) {
        for (size_t i = 0; i < profile->processes.count; i++)
            sum += selection->processes[i] ? profile->processes.items[i].cpu_ns : 0;
    } else {
        sum = profile->run.cpu_ns;
    }
    return sum;
}

/* Hosts give out the same pids. */
static uint64_t process_key(const struct profile *profile, const struct process *process)
{
    const char *host = process->rank == NONE ? "" : profile->ranks.items[process->rank].host;
    bool is_here = !*host || (profile->run.host && strcmp(host, profile->run.host) == 0);

    return map_pair(is_here ? 0 : (uint32_t)hash_bytes(host, strlen(host)), (uint32_t)process->pid);
}

static void count_tasks(const struct selection *selection, struct summary *summary)
{
    const struct profile *profile = selection->profile;
    struct cost *thread_costs = alloc_array(profile->threads.count, sizeof *thread_costs);
    struct map pids = {0}, first_threads = {0};

    if (filter_cuts_threads(&selection->filter))
        VEC_EACH(sample, &profile->samples)
            if (sample->thread != NONE && selection_holds(selection, sample))
                cost_add(&thread_costs[sample->thread], cost_of_sample(sample));
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        const struct process *process = &profile->processes.items[thread->process];

        if (!selection->threads[i] ||
            !summary_lists(selection, thread->start_ns, thread->end_ns, thread_costs[i]))
            continue;
        map_set(&pids, process_key(profile, process), 0);
        if (thread->tid == process->pid)
            map_set(&first_threads, process_key(profile, process), 0);
        else
            summary->threads++;
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];

        if (selection->processes[i] && !selection->filter.threads.count &&
            summary_lists(selection, process->start_ns, process->end_ns, (struct cost){0}))
            map_set(&pids, process_key(profile, process), 0);
    }
    summary->processes = pids.count;
    summary->threads += first_threads.count;
    map_free(&pids);
    map_free(&first_threads);
    free(thread_costs);
}

struct summary summary_of(const struct selection *selection)
{
    const struct filter *filter = &selection->filter;
    uint64_t end_ns = selection->profile->run.wall_ns;

    if (filter->to_ns && filter->to_ns < end_ns)
        end_ns = filter->to_ns;
    struct summary summary = {
        .profile = selection->profile,
        .selection = selection,
        .wall_ns = end_ns > filter->from_ns ? end_ns - filter->from_ns : 0,
        .cpu_is_sum = filter_cuts_threads(filter),
        .is_filtered = filter_cuts_threads(filter) || filter_picks_threads(filter),
        .attributed_ns = selection->attributed_ns,
        .sampled = selection->total,
        .work = selection_has_work(selection) && !filter->function ? &selection->work : NULL,
    };
    summary.cpu_ns = summary.cpu_is_sum ? selection->total.ns : kernel_account(selection);
    if (summary.cpu_ns)
        summary.achieved_hz = (double)summary.sampled.samples * 1e9 / (double)summary.cpu_ns;
    count_tasks(selection, &summary);
    return summary;
}
