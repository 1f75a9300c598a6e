#include "tool/views/lateness.h"

#include "common/base/alloc.h"
#include "tool/result/program_frames.h"

#include <math.h>
#include <string.h>

/* A rank is late if the balance is under the first, and costs both the others of the run. */
#define GOOD_BALANCE 0.9
#define NOTABLE_SHARE 0.05
#define NOTABLE_NS 10e6
/* CPU time explains a delay if it makes up this much of it. */
#define EXPLAINING_SHARE 0.3
#define SLACK 1.25

/* The innermost function of a stack that a user can act on, and the next one out. */
struct blame {
    uint32_t function, caller;
};

static struct blame *blame_stacks(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct blame *blames = alloc_array(profile->stacks.count, sizeof *blames);
    struct program_frames program = program_frames_find(profile, selection->filter.no_inline);

    for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
        uint32_t parent = profile->stacks.items[stack].parent;
        struct blame blame = parent == NONE ? (struct blame){NONE, NONE} : blames[parent];
        struct frame_range frames = selection_frames(selection, stack);

        for (uint32_t frame = frames.end; frame-- > frames.first;) {
            uint32_t function = profile->frames.items[frame].function;

            if (program.is_own[function] && function != blame.function)
                blame = (struct blame){function, blame.function};
        }
        blames[stack] = blame;
    }
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
        if (blames[stack].function == NONE)
            blames[stack].function = selection_leaf(selection, stack);
    program_frames_free(&program);
    return blames;
}

/* By stack: the busiest rank's computing time, less the mean of the others'. */
static double *extra_by_stack(const struct profile *profile, const struct balance *balance)
{
    double *extra = alloc_array(profile->stacks.count, sizeof *extra);
    double other = -1 / (double)(balance->list.ranks.count - 1);
    bool *working = balance_working_stacks(profile);

    VEC_EACH(sample, &profile->samples) {
        uint32_t place =
            sample->thread == NONE ? NONE : balance->list.place_of_thread[sample->thread];

        if (place != NONE &&
            balance_is_computing(balance->list.ranks.items[place], sample, working))
            extra[sample->stack] +=
                (double)sample->weight_ns * (place == balance->busiest ? 1 : other);
    }
    free(working);
    return extra;
}

/* NONE if none is above 0. */
static uint32_t find_greatest(const double *values, size_t count)
{
    uint32_t best = NONE;

    for (uint32_t i = 0; i < count; i++)
        if (values[i] > (best == NONE ? 0 : values[best]))
            best = i;
    return best;
}

static void find_function(const struct selection *selection, const struct balance *balance,
                          struct lateness *late)
{
    const struct profile *profile = selection->profile;
    size_t count = profile->functions.count;
    double *extra = extra_by_stack(profile, balance), *sums = alloc_array(count, sizeof *sums);
    struct blame *blames = blame_stacks(selection);

    for (size_t stack = 0; stack < profile->stacks.count; stack++)
        sums[blames[stack].function] += extra[stack];
    late->function = find_greatest(sums, count);
    late->extra_cpu_ns = late->function == NONE ? 0 : (uint64_t)sums[late->function];
    memset(sums, 0, count * sizeof *sums);
    for (size_t stack = 0; stack < profile->stacks.count; stack++)
        if (blames[stack].function == late->function && blames[stack].caller != NONE)
            sums[blames[stack].caller] += extra[stack];
    late->caller = find_greatest(sums, count);
    free(blames);
    free(sums);
    free(extra);
}

/* Ranks for each CPU of the busiest rank's host, and at least 1. A rank that is bound to a core
 * sees only that one, so the CPU time that the ranks got counts as evidence too. */
static double crowding(const struct profile *profile, const struct balance *balance,
                       uint32_t *ranks)
{
    const char *host = balance->list.ranks.items[balance->busiest]->host;
    double cpus_used = 0;

    VEC_EACH(rank, &profile->ranks)
        *ranks += rank->state != RANK_MISSING && strcmp(rank->host, host) == 0;
    VEC_EACH(process, &profile->processes)
        if (process->rank != NONE && strcmp(profile->ranks.items[process->rank].host, host) == 0)
            cpus_used += (double)process->cpu_ns / fmax(1, (double)profile->run.wall_ns);
    return fmax(1, *ranks / fmax(fmax(1, profile->run.cpus), ceil(cpus_used)));
}

struct lateness lateness_of(const struct selection *selection, const struct balance *balance)
{
    const struct rank_time *busiest = &balance->times[balance->busiest];
    struct lateness late = {.cause = LATE_NOT, .function = NONE, .caller = NONE};
    double crowd = crowding(selection->profile, balance, &late.host_ranks), mean_cpu_ns = 0;
    double delay_ns = (double)(busiest->useful_ns - balance->mean_useful_ns);
    double cpu_ns = (double)busiest->computing_cpu_ns;

    late.shares_cpus = crowd > 1;
    if (balance_efficiencies(balance).load_balance >= GOOD_BALANCE || delay_ns < NOTABLE_NS ||
        delay_ns < NOTABLE_SHARE * (double)balance->run_ns)
        return late;
    for (size_t place = 0; place < balance->list.ranks.count; place++)
        mean_cpu_ns += (double)balance->times[place].computing_cpu_ns;
    mean_cpu_ns /= (double)balance->list.ranks.count;
    find_function(selection, balance, &late);

    bool computes_more = late.function != NONE && mean_cpu_ns < GOOD_BALANCE * cpu_ns;
    bool was_running = cpu_ns * crowd * SLACK >= (double)busiest->useful_ns;
    if (late.shares_cpus && was_running && !computes_more)
        late.cause = LATE_CROWDED;
    else if (late.function != NONE && (cpu_ns - mean_cpu_ns) * crowd >= EXPLAINING_SHARE * delay_ns)
        late.cause = LATE_COMPUTING;
    else
        late.cause =
            computes_more && cpu_ns >= EXPLAINING_SHARE * delay_ns ? LATE_COMPUTING : LATE_OFF_CPU;
    return late;
}

/* One function's calls of one MPI function. */
struct wait_sum {
    struct longest_wait wait;
    uint64_t line_ns; /* of the line in `wait` */
};

struct longest_wait lateness_longest_wait(const struct selection *selection,
                                          const struct balance *balance, uint32_t place)
{
    /* A rank that is done early waits in MPI_Finalize for the rest of the run. */
    struct longest_wait longest = {NULL, {NONE, NONE, 0}, 0}, last = longest;
    VEC(struct wait_sum) sums = {0};

    VEC_EACH(call, &selection->profile->mpi_calls) {
        if (balance->list.place_of_thread[call->thread] != place)
            continue;
        struct frame caller = caller_of_call(selection, call);
        size_t i = 0;

        if (strcmp(call->name, "MPI_Finalize") == 0)
            last = (struct longest_wait){call->name, caller,
                                         balance->run_ns - balance->times[place].wall_ns};
        if (!balance_counts_call(call))
            continue;
        while (i < sums.count && (sums.items[i].wait.place.function != caller.function ||
                                  strcmp(sums.items[i].wait.call, call->name) != 0))
            i++;
        if (i == sums.count)
            VEC_PUSH(&sums, (struct wait_sum){{call->name, caller, 0}, 0});
        struct wait_sum *sum = &sums.items[i];
        sum->wait.wall_ns += call->wall_ns;
        if (call->wall_ns > sum->line_ns) {
            sum->line_ns = call->wall_ns;
            sum->wait.place = caller;
        }
        if (sum->wait.wall_ns > longest.wall_ns)
            longest = sum->wait;
    }
    VEC_FREE(&sums);
    return last.wall_ns > longest.wall_ns ? last : longest;
}
