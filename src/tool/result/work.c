#include "tool/result/work.h"

static void add_times(struct work *sum, const struct weights *weights, uint64_t times)
{
    for (int kind = 0; times && kind < COUNT_KINDS; kind++)
        figure_add(&sum->of[kind], times * (uint64_t)weights->of[kind]);
}

void work_add(struct work *sum, const struct work *part)
{
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        figure_add(&sum->of[kind], (uint64_t)part->of[kind]);
}

void work_add_execution(struct work *sum, const struct profile *profile,
                        const struct execution *execution)
{
    add_times(sum, &profile->weights.items[execution->once], execution->runs);
    add_times(sum, &profile->weights.items[execution->each], execution->repeats);
    figure_add(&sum->of[COUNT_TAKEN_BRANCHES], execution->taken);
}

struct work work_total(const struct profile *profile)
{
    struct work total = {0};

    VEC_EACH(execution, &profile->executions)
        work_add_execution(&total, profile, execution);
    return total;
}
