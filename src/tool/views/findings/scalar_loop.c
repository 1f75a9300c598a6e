/* A hot loop over floating-point data that uses no vectors. */
#include "common/base/alloc.h"
#include "tool/views/findings/inquiry.h"
#include "tool/views/loop_list.h"

enum { HOT_PERCENT = 30, LEAST_SAMPLES = 30, WIDEST_VECTOR_BITS = 512 };

static bool is_hot(const struct inquiry *inquiry, struct cost cost)
{
    return cost.samples >= LEAST_SAMPLES &&
           cost_user_ns(cost) >= inquiry->cpu_ns / 100 * HOT_PERCENT;
}

/* Finding loops decodes all stored code, which most runs can be spared. */
static bool has_hot_code(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    struct cost *costs = alloc_array(profile->functions.count, sizeof *costs);
    bool found = false;

    for (size_t i = 0; i < profile->stacks.count; i++)
        cost_add(&costs[profile_holder(profile, profile->stacks.items[i].location)],
                 inquiry->selection->stack_costs[i]);
    for (size_t i = 0; i < profile->functions.count && !found; i++)
        found = inquiry->program.is_own[i] && is_hot(inquiry, costs[i]);
    free(costs);
    return found;
}

static bool is_scalar(const struct loop *loop)
{
    const struct loop_work *work = &loop->listed;

    return loop->is_innermost && !loop->has_calls && !loop->is_partial &&
           loop_work_share_is_of_flops(work) && !work->of[COUNT_FLOPS_X87] &&
           work->of[COUNT_LOADS] && loop_work_vector_share(work) == 0;
}

/* The wall time of the loop's user time, from how the threads share its function's. */
static double wall_of(const struct inquiry *inquiry, const struct loop *loop)
{
    const struct profile *profile = inquiry->profile;
    uint64_t *by_thread = alloc_array(profile->threads.count, sizeof *by_thread), all_ns = 1;

    VEC_EACH(sample, &profile->samples) {
        if (inquiry_holds(inquiry, sample) &&
            profile_holder(profile, profile->stacks.items[sample->stack].location) ==
                loop->holder) {
            by_thread[sample->thread] += sample->weight_ns;
            all_ns += sample->weight_ns;
        }
    }
    double wall_ns = inquiry_wall_of_cpu(inquiry, by_thread);

    free(by_thread);
    return wall_ns * (double)cost_user_ns(loop->time.self) / (double)all_ns;
}

static void judge(const struct inquiry *inquiry, const struct loop *loop)
{
    int lanes = WIDEST_VECTOR_BITS / (loop->listed.of[COUNT_FLOPS_DOUBLE_SCALAR] ? 64 : 32);
    struct claim claim = {"scalar_loop", "If its iterations are independent, vectors",
                          wall_of(inquiry, loop) * (lanes - 1) / lanes, loop->place, 0};

    if (inquiry_is_notable(inquiry, claim.saving_ns))
        inquiry_report(inquiry, claim, "The loop in %s takes %s of CPU time and is not vectorised",
                       inquiry_place(inquiry, loop->place),
                       number_duration(cost_user_ns(loop->time.self)).text);
}

void find_scalar_loop(const struct inquiry *inquiry)
{
    if (!has_hot_code(inquiry))
        return;
    struct loop_list list = loop_list_make(inquiry->selection);
    const struct loop *hottest = NULL;

    VEC_EACH(loop, &list.loops)
        if (inquiry->program.is_own[loop->holder] && is_scalar(loop) &&
            is_hot(inquiry, loop->time.self) &&
            (!hottest || loop->time.self.ns > hottest->time.self.ns))
            hottest = loop;
    if (hottest)
        judge(inquiry, hottest);
    loop_list_free(&list);
}
