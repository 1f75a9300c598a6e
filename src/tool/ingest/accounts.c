/* Sets the threads' CPU time against their process's clock, and the processes' against wait4. */
#include "common/base/alloc.h"
#include "tool/ingest/state.h"

#include <math.h>

enum {
    /* The kernel's work to end a thread comes after the last read of its clock. */
    MOST_THREAD_EXIT_NS = 100000,
    /* So does its work to end a process, which grows with the process's memory. */
    MOST_PROCESS_EXIT_NS = 1000000,
    MOST_EXIT_NS_PER_KIB = 150,
    /* The work of loading a large program, and of leaving the last, goes with their pages. */
    MOST_START_UP_NS_PER_FAULT = 50000,
    /* Nor is a task of run_aside in any thread's clock. */
    LEAST_ASIDE_NS = 20000,
    MOST_ASIDE_NS = 200000,
    MOST_NAMESAKES = 64,
    /* A process's clock and its threads' are not read at one moment. */
    CLOCK_SKEW_NS = 300000,
    /* Time that no process accounts for gets a note from this length, if it is a quarter of all. */
    NOTABLE_MISSING_NS = 100000000,
};

static uint64_t at_most(uint64_t value, uint64_t bound)
{
    return value < bound ? value : bound;
}

void ingest_derive(struct ingest *ingest, uint32_t thread, uint32_t stack, uint64_t weight_ns,
                   uint32_t flags)
{
    struct profile *profile = ingest->profile;
    uint64_t time_ns =
        thread == NONE ? profile->run.wall_ns : profile->threads.items[thread].end_ns;

    if (weight_ns)
        VEC_PUSH(&profile->samples, (struct sample){.time_ns = time_ns - time_ns % 1000,
                                                    .weight_ns = weight_ns,
                                                    .stack = stack,
                                                    .thread = thread,
                                                    .flags = flags | SAMPLE_DERIVED});
}

void ingest_remainder(struct ingest *ingest, uint32_t thread, const char *name, uint64_t weight_ns)
{
    if (!weight_ns)
        return;
    uint32_t label = stacks_label(&ingest->stacks, name, FUNCTION_REMAINDER);
    ingest_derive(ingest, thread, stacks_child(&ingest->stacks, NONE, label), weight_ns, 0);
}

void ingest_overhead(struct ingest *ingest, uint32_t thread, enum overhead kind, uint64_t weight_ns)
{
    static const struct {
        const char *name;
        bool is_at_start, is_estimate;
    } kinds[] = {
        [OVERHEAD_PROGRAM_START] = {"[program start-up]", true, false},
        [OVERHEAD_PROGRAM_EXIT] = {"[program exit]", false, true},
        [OVERHEAD_THREAD_START] = {"[thread start]", true, false},
        [OVERHEAD_THREAD_EXIT] = {"[thread exit]", false, true},
        [OVERHEAD_SONDE] = {"[sonde itself]", false, true},
    };
    struct profile *profile = ingest->profile;

    if (!weight_ns)
        return;
    if (thread == NONE) {
        ingest_remainder(ingest, NONE, "[threads not recorded]", weight_ns);
        return;
    }
    uint32_t label = stacks_label(&ingest->stacks, kinds[kind].name, FUNCTION_MARKER);
    ingest_derive(ingest, thread, stacks_child(&ingest->stacks, NONE, label), weight_ns,
                  SAMPLE_KERNEL | (kinds[kind].is_estimate ? SAMPLE_ESTIMATE : 0));
    if (kinds[kind].is_at_start)
        VEC_LAST(&profile->samples)->time_ns = profile->threads.items[thread].start_ns;
}

/* For time that the thread's own clock lacks. */
static void add_overhead(struct ingest *ingest, uint32_t thread, enum overhead kind,
                         uint64_t weight_ns)
{
    ingest_overhead(ingest, thread, kind, weight_ns);
    if (thread != NONE)
        ingest->profile->threads.items[thread].cpu_ns += weight_ns;
}

static bool has_exit_cost(const struct thread_facts *facts)
{
    return facts->has_ended && facts->spawn_stack != NONE;
}

/* Charges as much of `extra_ns` as ending threads can explain to them, and returns that. It has
 * no callers: the thread's own have returned, and its creator's never ran on it. */
static uint64_t charge_thread_exits(struct ingest *ingest, const struct image_facts *image,
                                    uint64_t extra_ns)
{
    uint32_t end = image->first_thread + image->thread_count;
    uint64_t ended = 0;

    for (uint32_t i = image->first_thread; i < end; i++)
        ended += has_exit_cost(&ingest->threads.items[i]);
    uint64_t each_ns = ended ? extra_ns / ended : 0;
    each_ns = at_most(each_ns, MOST_THREAD_EXIT_NS);

    for (uint32_t i = image->first_thread; i < end; i++)
        if (has_exit_cost(&ingest->threads.items[i]))
            add_overhead(ingest, i, OVERHEAD_THREAD_EXIT, each_ns);
    return each_ns * ended;
}

/* `base_ns` is the process's clock when the image before this one ended. */
static void settle_process(struct ingest *ingest, uint32_t index, uint64_t base_ns)
{
    const struct image_facts *image = &ingest->images.items[index];
    struct profile *profile = ingest->profile;
    uint64_t start_up_ns = less(image->start_cpu_ns, base_ns);
    uint64_t known_ns = start_up_ns;

    for (uint32_t i = 0; i < image->thread_count; i++)
        known_ns += profile->threads.items[image->first_thread + i].cpu_ns;
    uint64_t extra_ns = image->ending ? less(less(image->end_cpu_ns, base_ns), known_ns) : 0;
    profile->processes.items[index].cpu_ns = known_ns + extra_ns;

    /* The rest is the work of a program that ran before, unrecorded, in this process. */
    uint64_t unseen_ns =
        less(start_up_ns,
             RAW_PLAIN_START_UP_NS + MOST_START_UP_NS_PER_FAULT * (uint64_t)image->start_faults);
    start_up_ns -= unseen_ns;
    ingest_remainder(ingest, image->main_thread, "[processes not recorded]", unseen_ns);
    if (image->main_thread != NONE)
        profile->threads.items[image->main_thread].cpu_ns += unseen_ns;

    uint64_t likely_aside_ns = at_most(extra_ns, (uint64_t)image->asides * LEAST_ASIDE_NS);
    extra_ns -= likely_aside_ns;
    extra_ns -= charge_thread_exits(ingest, image, extra_ns);
    uint64_t more_aside_ns = at_most(extra_ns, (uint64_t)image->asides * MOST_ASIDE_NS);
    extra_ns -= more_aside_ns;
    add_overhead(ingest, image->main_thread, OVERHEAD_SONDE, likely_aside_ns + more_aside_ns);
    if (extra_ns < CLOCK_SKEW_NS + 1000ULL * image->thread_count)
        start_up_ns += extra_ns;
    else
        ingest_remainder(ingest, image->main_thread, "[threads not recorded]", extra_ns);
    add_overhead(ingest, image->main_thread, OVERHEAD_PROGRAM_START, start_up_ns);
}

/* A process over all of its images. */
struct life {
    uint32_t parent;   /* NONE for the program itself, and if that was not recorded */
    uint32_t namesake; /* the one before with its pid, which may live on in another namespace */
    uint32_t last_image;
    uint64_t cpu_ns;
    bool is_unwaited;
};

struct lives {
    VEC(struct life) all;
    struct map by_pid;
};

/* The life that the image continues, or else a new one. */
static struct life *life_of(struct lives *lives, const struct ingest *ingest, uint32_t index)
{
    const struct process *process = &ingest->profile->processes.items[index];
    const struct image_facts *image = &ingest->images.items[index];
    uint32_t latest = map_find(&lives->by_pid, (uint32_t)process->pid), known = latest;

    for (int i = 0; i < MOST_NAMESAKES && known < lives->all.count; i++) {
        struct life *life = &lives->all.items[known];
        const struct image_facts *last = &ingest->images.items[life->last_image];
        if (image->origin == RAW_BY_EXEC && last->ending == RAW_ENDED_BY_EXEC &&
            last->end_cpu_ns <= image->start_cpu_ns)
            return life;
        known = life->namesake;
    }
    VEC_PUSH(&lives->all,
             (struct life){.parent = map_find(&lives->by_pid, (uint32_t)process->parent_pid),
                           .namesake = latest,
                           .last_image = NONE});
    map_set(&lives->by_pid, (uint32_t)process->pid, (uint32_t)lives->all.count - 1);
    return VEC_LAST(&lives->all);
}

/* The time of processes that outlived a parent, which wait4 therefore cannot have counted. But a
 * subreaper may have waited for those that ended, as `waited_ns` then shows by having room. */
static uint64_t unwaited_ns(struct lives *lives, const struct ingest *ingest, uint64_t waited_ns)
{
    const struct process *processes = ingest->profile->processes.items;
    const struct image_facts *images = ingest->images.items;
    uint64_t ended_ns = 0, running_ns = 0, others_ns = 0;

    VEC_EACH(life, &lives->all) {
        const struct life *parent = life->parent == NONE ? NULL : &lives->all.items[life->parent];
        life->is_unwaited =
            parent && (parent->is_unwaited ||
                       (images[parent->last_image].ending == RAW_ENDED_BY_EXIT &&
                        processes[life->last_image].end_ns > processes[parent->last_image].end_ns));
        *(!life->is_unwaited                ? &others_ns
          : images[life->last_image].ending ? &ended_ns
                                            : &running_ns) += life->cpu_ns;
    }
    if (waited_ns < others_ns + ended_ns)
        return ended_ns + running_ns;
    VEC_EACH(life, &lives->all)
        life->is_unwaited &= !images[life->last_image].ending;
    return running_ns;
}

/* A killed process's last work is missing too, and must not pass for its exit. */
static double most_exit_ns(const struct image_facts *image)
{
    if (image->main_thread == NONE || image->ending != RAW_ENDED_BY_EXIT)
        return 0;
    return MOST_PROCESS_EXIT_NS + (double)image->most_resident_kib * MOST_EXIT_NS_PER_KIB;
}

/* Charges as much of `missing_ns` as ending processes can explain to them, and returns that. */
static uint64_t charge_process_exits(struct ingest *ingest, const struct lives *lives,
                                     uint64_t missing_ns)
{
    const struct image_facts *images = ingest->images.items;
    double bound_ns = 0;
    uint64_t charged_ns = 0;

    VEC_EACH(life, &lives->all)
        bound_ns += life->is_unwaited ? 0 : most_exit_ns(&images[life->last_image]);
    VEC_EACH(life, &lives->all) {
        const struct image_facts *image = &images[life->last_image];
        if (life->is_unwaited || !most_exit_ns(image))
            continue;
        double share_ns = most_exit_ns(image) * fmin((double)missing_ns / bound_ns, 1);
        uint64_t exit_ns = at_most((uint64_t)ceil(share_ns), missing_ns - charged_ns);
        add_overhead(ingest, image->main_thread, OVERHEAD_PROGRAM_EXIT, exit_ns);
        ingest->profile->processes.items[life->last_image].cpu_ns += exit_ns;
        charged_ns += exit_ns;
    }
    return charged_ns;
}

static void charge_missing(struct ingest *ingest, uint64_t missing_ns)
{
    if (ingest->run->miss_count || ingest->damaged_streams) { /* other notes give the cause */
        ingest_remainder(ingest, NONE, "[processes not recorded]", missing_ns);
        return;
    }
    ingest_remainder(ingest, NONE, "[program exit, or not recorded]", missing_ns);
    if (missing_ns >= NOTABLE_MISSING_NS && missing_ns >= ingest->profile->run.cpu_ns / 4)
        profile_add_note(
            ingest->profile, "unseen_time",
            "The kernel counts much more CPU time than the recorded processes had. sonde "
            "cannot see a child that starts without its library, or under another sonde.");
}

/* What wait4 gave, or 0 if that is unknown. It sums many CPUs, so it may truly pass MOST_NS. */
static uint64_t waited_ns(struct ingest *ingest)
{
    const struct raw_run *run = ingest->run;
    const uint64_t most_ns = 128 * MOST_NS;

    if (!run->finished)
        return 0;
    if (run->user_ns < most_ns && run->kernel_ns < most_ns)
        return run->user_ns + run->kernel_ns;
    profile_add_note(ingest->profile, "damaged_total",
                     "The command's total CPU time is damaged in the raw data, so the time shown "
                     "is that of the recorded processes alone.");
    return 0;
}

void ingest_settle_accounts(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    struct lives lives = {0};
    uint64_t recorded_ns = 0;

    for (uint32_t index = 0; index < profile->processes.count; index++) {
        struct life *life = life_of(&lives, ingest, index);
        settle_process(
            ingest, index,
            life->last_image == NONE ? 0 : ingest->images.items[life->last_image].end_cpu_ns);
        life->last_image = index;
        life->cpu_ns += profile->processes.items[index].cpu_ns;
        recorded_ns += profile->processes.items[index].cpu_ns;
    }
    uint64_t command_ns = waited_ns(ingest);
    uint64_t missing_ns = less(command_ns + unwaited_ns(&lives, ingest, command_ns), recorded_ns);
    profile->run.cpu_ns = recorded_ns + missing_ns;
    charge_missing(ingest, missing_ns - charge_process_exits(ingest, &lives, missing_ns));
    VEC_FREE(&lives.all);
    map_free(&lives.by_pid);
}
