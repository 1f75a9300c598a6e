#include "tool/views/balance.h"

#include "common/base/alloc.h"

#include <math.h>
#include <string.h>

/* Between its rank's Init and Finalize. */
struct thread_use {
    uint64_t mpi_ns, mpi_cpu_ns, computing_cpu_ns;
    bool calls_mpi;
};

/* The threads of a rank that call MPI. */
struct callers {
    uint64_t mpi_ns, alive_ns;
    uint32_t count;
};

bool balance_counts_call(const struct mpi_call *call)
{
    return strcmp(call->name, "MPI_Init") != 0 && strcmp(call->name, "MPI_Init_thread") != 0 &&
           strcmp(call->name, "MPI_Finalize") != 0 && strcmp(call->name, "MPI_Session_init") != 0 &&
           strcmp(call->name, "MPI_Session_finalize") != 0;
}

/* Their threads spin or poll while the program has nothing for them. */
static bool is_run_time(const struct object *object)
{
    static const char *const starts[] = {"libgomp.",  "libomp.",      "libiomp5.", "libmpi.",
                                         "libmpich.", "libopen-pal.", "libuct.",   "libucp.",
                                         "libucs.",   "libfabric.",   "libpmix.",  "mca_"};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(object->name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* A run time may wait inside the C library, so that takes after its caller. */
bool *balance_working_stacks(const struct profile *profile)
{
    bool *working = alloc_array(profile->stacks.count, sizeof *working);
    bool *idle_objects = alloc_array(profile->objects.count, sizeof *idle_objects);

    for (size_t i = 0; i < profile->objects.count; i++)
        idle_objects[i] = is_run_time(&profile->objects.items[i]);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];
        const struct location *at = &profile->locations.items[stack.location];
        uint32_t leaf = profile->frames.items[at->first_frame].function;

        if (stack.parent != NONE &&
            strcmp(profile->objects.items[at->object].name, "libc.so.6") == 0)
            working[i] = working[stack.parent];
        else
            working[i] = !idle_objects[at->object] &&
                         profile->functions.items[leaf].kind != FUNCTION_REMAINDER;
    }
    free(idle_objects);
    return working;
}

static struct thread_use *use_of_threads(const struct profile *profile,
                                         const struct rank_list *list)
{
    struct thread_use *uses = alloc_array(profile->threads.count, sizeof *uses);
    bool *working = balance_working_stacks(profile);

    VEC_EACH(call, &profile->mpi_calls) {
        if (balance_counts_call(call)) {
            uses[call->thread].mpi_ns += call->wall_ns;
            uses[call->thread].calls_mpi = true;
        }
    }
    VEC_EACH(sample, &profile->samples) {
        uint32_t place = sample->thread == NONE ? NONE : list->place_of_thread[sample->thread];

        if (place == NONE)
            continue;
        const struct rank *rank = list->ranks.items[place];
        if (balance_is_computing(rank, sample, working))
            uses[sample->thread].computing_cpu_ns += sample->weight_ns;
        else if (sample->flags & SAMPLE_MPI && sample->time_ns >= rank->init_ns)
            uses[sample->thread].mpi_cpu_ns += sample->weight_ns;
    }
    free(working);
    return uses;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t greatest(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t span(uint64_t start_ns, uint64_t end_ns)
{
    return end_ns > start_ns ? end_ns - start_ns : 0;
}

static void add_caller(struct callers *callers, const struct rank *rank,
                       const struct thread *thread, struct thread_use *use)
{
    /* A call that never returned may have no timer, but its samples show how long it took. */
    if (rank->state == RANK_ENDED_EARLY && use->mpi_cpu_ns > use->mpi_ns) {
        use->mpi_ns = use->mpi_cpu_ns;
        use->calls_mpi = true;
    }
    if (!use->calls_mpi)
        return;
    callers->count++;
    callers->mpi_ns += use->mpi_ns;
    callers->alive_ns +=
        span(greatest(thread->start_ns, rank->init_ns), least(thread->end_ns, rank->finalize_ns));
}

/* Threads that are in MPI side by side count as their mean, and those that take turns add up. */
static uint64_t mpi_time(const struct callers *callers, uint64_t wall_ns)
{
    if (callers->alive_ns <= wall_ns)
        return least(callers->mpi_ns, wall_ns);
    return (uint64_t)((double)wall_ns *
                      fmin(1, (double)callers->mpi_ns / (double)callers->alive_ns));
}

static void split_times(const struct profile *profile, struct balance *balance)
{
    const struct rank_list *list = &balance->list;
    struct thread_use *uses = use_of_threads(profile, list);
    struct callers *callers = alloc_array(list->ranks.count, sizeof *callers);

    for (size_t i = 0; i < profile->threads.count; i++) {
        uint32_t place = list->place_of_thread[i];

        if (place != NONE)
            add_caller(&callers[place], list->ranks.items[place], &profile->threads.items[i],
                       &uses[i]);
    }
    for (size_t place = 0; place < list->ranks.count; place++) {
        struct rank_time *time = &balance->times[place];

        time->wall_ns =
            span(list->ranks.items[place]->init_ns, list->ranks.items[place]->finalize_ns);
        time->useful_ns = time->wall_ns - mpi_time(&callers[place], time->wall_ns);
    }
    for (size_t i = 0; i < profile->threads.count; i++) {
        uint32_t place = list->place_of_thread[i];

        if (place == NONE)
            continue;
        struct rank_time *time = &balance->times[place];
        time->computing_cpu_ns += uses[i].computing_cpu_ns;
        /* What a thread computes while another is in MPI is useful too. */
        if (callers[place].count > uses[i].calls_mpi)
            time->useful_ns =
                greatest(time->useful_ns, least(uses[i].computing_cpu_ns, time->wall_ns));
    }
    free(callers);
    free(uses);
}

struct balance balance_of(const struct selection *selection)
{
    struct balance balance = {.list = rank_list_of(selection, RANKS_MEASURED)};
    uint64_t useful_ns = 0;

    if (filter_cuts_calls(&selection->filter))
        balance.list.ranks.count = 0;
    size_t count = balance.list.ranks.count;
    if (!count)
        return balance;
    balance.times = alloc_array(count, sizeof *balance.times);
    split_times(selection->profile, &balance);
    for (uint32_t place = 0; place < count; place++) {
        struct rank_time *time = &balance.times[place];

        time->mpi_ns = time->wall_ns - time->useful_ns;
        useful_ns += time->useful_ns;
        balance.run_ns = greatest(balance.run_ns, time->wall_ns);
        if (time->useful_ns > balance.times[balance.busiest].useful_ns)
            balance.busiest = place;
        if (time->useful_ns < balance.times[balance.idlest].useful_ns)
            balance.idlest = place;
    }
    balance.mean_useful_ns = useful_ns / count;
    return balance;
}

struct efficiencies balance_efficiencies(const struct balance *balance)
{
    if (!balance->run_ns)
        return (struct efficiencies){NAN, NAN, NAN};
    double most = (double)balance->times[balance->busiest].useful_ns;
    double mean = (double)balance->mean_useful_ns, run = (double)balance->run_ns;

    return (struct efficiencies){most > 0 ? mean / most : 1, most / run, mean / run};
}

void balance_free(struct balance *balance)
{
    rank_list_free(&balance->list);
    free(balance->times);
    balance->times = NULL;
}
