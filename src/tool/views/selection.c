#include "tool/views/selection.h"

#include "common/base/alloc.h"
#include "tool/views/lookup.h"
#include "tool/views/rank_list.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* A thread or a process, as a filter sees it. */
struct task {
    int32_t id;
    const char *name;
};

struct task_kind {
    const char *name, *advice;
    struct task (*get)(const struct profile *profile, size_t index);
};

static struct task get_thread(const struct profile *profile, size_t index)
{
    return (struct task){profile->threads.items[index].tid, profile->threads.items[index].name};
}

static struct task get_process(const struct profile *profile, size_t index)
{
    return (struct task){profile->processes.items[index].pid, profile->processes.items[index].name};
}

static const struct task_kind thread_kind = {"thread", "'--view threads' lists them", get_thread};
static const struct task_kind process_kind = {"process", "'--view processes' lists them",
                                              get_process};

struct task_choice {
    const struct profile *profile;
    const struct task_kind *kind;
    size_t count;
    bool *chosen;
};

static bool choose_matching(const struct task_choice *choice, const char *pattern)
{
    bool found = false;

    for (size_t i = 0; i < choice->count; i++) {
        struct task task = choice->kind->get(choice->profile, i);
        char id[16];

        snprintf(id, sizeof id, "%d", task.id);
        if (strcmp(pattern, id) == 0 || strcmp(pattern, task.name) == 0 ||
            fnmatch(pattern, task.name, 0) == 0)
            found = choice->chosen[i] = true;
    }
    return found;
}

static int reject_pattern(const struct task_choice *choice, const char *pattern,
                          struct error *error)
{
    struct nearest nearest = {.typed = pattern};

    for (size_t i = 0; i < choice->count; i++)
        nearest_offer(&nearest, choice->kind->get(choice->profile, i).name);
    return lookup_fail(&nearest, choice->kind->name, choice->kind->advice, error);
}

static int choose_listed(const struct task_choice *choice, const char *list, struct error *error)
{
    if (choose_matching(choice, list))
        return 0;
    char *copy = alloc_string(list), *rest = copy;
    int status = 0;

    while (rest && status == 0) {
        const char *pattern = strsep(&rest, ",");
        if (!choose_matching(choice, pattern))
            status = reject_pattern(choice, pattern, error);
    }
    free(copy);
    return status;
}

static int choose_tasks(struct task_choice choice, const char *const *lists, size_t list_count,
                        struct error *error)
{
    memset(choice.chosen, list_count == 0, choice.count);
    for (size_t i = 0; i < list_count; i++)
        if (choose_listed(&choice, lists[i], error) < 0)
            return -1;
    return 0;
}

static int choose_ranks(struct selection *selection, struct error *error)
{
    const struct profile *profile = selection->profile;
    uint32_t count = profile->job.size;

    VEC_EACH(rank, &profile->ranks)
        count = rank->number < count ? count : rank->number + 1;
    selection->rank_count = count;
    selection->ranks = alloc_array(count, sizeof(bool));
    memset(selection->ranks, !selection->filter.ranks.count, count);
    VEC_EACH(list, &selection->filter.ranks)
        if (rank_numbers_parse(*list, selection->ranks, count, error) < 0)
            return -1;
    return 0;
}

static void drop_processes_of_other_ranks(struct selection *selection)
{
    const struct profile *profile = selection->profile;

    if (!selection->filter.ranks.count && !selection->filter.only_ranks)
        return;
    for (size_t i = 0; i < profile->processes.count; i++) {
        uint32_t rank = profile->processes.items[i].rank;

        selection->processes[i] &=
            rank != NONE && selection->ranks[profile->ranks.items[rank].number];
    }
}

static void drop_ranks_without_processes(struct selection *selection)
{
    const struct profile *profile = selection->profile;

    if (!selection->filter.threads.count && !selection->filter.processes.count)
        return;
    memset(selection->ranks, false, selection->rank_count);
    for (size_t i = 0; i < profile->processes.count; i++)
        if (selection->processes[i] && profile->processes.items[i].rank != NONE)
            selection->ranks[profile->ranks.items[profile->processes.items[i].rank].number] = true;
}

uint32_t selection_count_ranks(const struct selection *selection)
{
    uint32_t count = 0;

    for (uint32_t number = 0; number < selection->rank_count; number++)
        count += selection->ranks[number];
    return count;
}

static int choose_threads(struct selection *selection, struct error *error)
{
    const struct profile *profile = selection->profile;
    const struct filter *filter = &selection->filter;
    struct task_choice processes = {profile, &process_kind, profile->processes.count,
                                    selection->processes};
    struct task_choice threads = {profile, &thread_kind, profile->threads.count,
                                  selection->threads};

    if (choose_tasks(processes, filter->processes.items, filter->processes.count, error) < 0 ||
        choose_tasks(threads, filter->threads.items, filter->threads.count, error) < 0)
        return -1;
    drop_processes_of_other_ranks(selection);
    for (size_t i = 0; i < threads.count; i++)
        threads.chosen[i] &= processes.chosen[profile->threads.items[i].process];
    if (filter->threads.count) {
        memset(processes.chosen, false, processes.count);
        for (size_t i = 0; i < threads.count; i++)
            processes.chosen[profile->threads.items[i].process] |= threads.chosen[i];
    }
    drop_ranks_without_processes(selection);
    return 0;
}

static int choose_stacks(struct selection *selection, struct error *error)
{
    const struct profile *profile = selection->profile;

    if (!selection->filter.function)
        return 0;
    selection->functions = lookup_functions(profile, selection->filter.function, error);
    if (!selection->functions)
        return -1;
    selection->stacks = alloc_array(profile->stacks.count, sizeof(bool));
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        uint32_t parent = profile->stacks.items[stack].parent;
        struct frame_range frames = selection_frames(selection, stack);
        bool holds = parent != NONE && selection->stacks[parent];

        for (uint32_t frame = frames.first; frame < frames.end && !holds; frame++)
            holds = selection->functions[profile->frames.items[frame].function];
        selection->stacks[stack] = holds;
    }
    return 0;
}

static int choose_regions(struct selection *selection, struct error *error)
{
    if (!selection->filter.region)
        return 0;
    selection->regions = lookup_regions(selection->profile, selection->filter.region, error);
    return selection->regions ? 0 : -1;
}

static void sum_samples(struct selection *selection)
{
    const struct profile *profile = selection->profile;

    selection->stack_costs = alloc_array(profile->stacks.count, sizeof(struct cost));
    VEC_EACH(sample, &profile->samples)
        if (selection_holds(selection, sample))
            cost_add(&selection->stack_costs[sample->stack], cost_of_sample(sample));
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        struct cost *cost = &selection->stack_costs[stack];

        if (cost->ns && selection_is_remainder(selection, stack))
            *cost = cost_as_remainder(*cost);
        else
            selection->attributed_ns += cost->ns;
        cost_add(&selection->total, *cost);
    }
}

int selection_make(const struct profile *profile, const struct filter *filter,
                   struct selection *selection, struct error *error)
{
    *selection = (struct selection){
        .profile = profile,
        .filter = *filter,
        .processes = alloc_array(profile->processes.count, sizeof(bool)),
        .threads = alloc_array(profile->threads.count, sizeof(bool)),
    };
    if (choose_ranks(selection, error) < 0 || choose_threads(selection, error) < 0 ||
        choose_stacks(selection, error) < 0 || choose_regions(selection, error) < 0) {
        selection_free(selection);
        return -1;
    }
    sum_samples(selection);
    VEC_EACH(execution, &profile->executions)
        if (selection->threads[execution->thread])
            work_add_execution(&selection->work, profile, execution);
    return 0;
}

void selection_free(struct selection *selection)
{
    free(selection->processes);
    free(selection->threads);
    free(selection->ranks);
    free(selection->functions);
    free(selection->stacks);
    free(selection->regions);
    free(selection->stack_costs);
    *selection = (struct selection){0};
}
