/* Page faults on memory that the program keeps giving back and taking again. */
#include "common/base/alloc.h"
#include "tool/views/findings/inquiry.h"

#include <string.h>

/* One allocation faults first and is released last. A loop does both in many of the run's parts. */
enum { RUN_PARTS = 32, LEAST_PARTS = 3, LEAST_CPU_PERCENT = 15 };

enum kernel_work { WORK_OTHER, WORK_FAULT, WORK_RELEASE, WORK_KINDS };

struct churn {
    uint64_t *by_thread, *by_frame[WORK_KINDS];
    uint64_t ns[WORK_KINDS];
    uint32_t parts[WORK_KINDS]; /* a bit for each part of the run */
};

static bool name_has(const struct function *function, const char *const *words)
{
    for (; *words; words++)
        if (strstr(function->name, *words))
            return true;
    return false;
}

/* Threads' stacks and libraries are unmapped too, but no allocation is the cause. */
static bool is_housekeeping(const struct inquiry *inquiry, uint32_t stack)
{
    static const char *const words[] = {"pthread_", "dlopen", "dlclose", NULL};
    const struct profile *profile = inquiry->profile;
    uint32_t caller = inquiry->program.innermost[stack];

    for (; stack != NONE && inquiry->program.innermost[stack] == caller;
         stack = profile->stacks.items[stack].parent)
        if (name_has(&profile->functions.items[selection_leaf(inquiry->selection, stack)], words))
            return true;
    return false;
}

/* Code that makes no system calls enters the kernel by a fault. In a stripped libc, memset and its
 * like are the nameless functions that the program calls directly. */
static enum kernel_work work_at(const struct inquiry *inquiry, uint32_t stack)
{
    static const char *const releases[] = {"munmap", "brk", "madvise", "mremap", NULL};
    static const char *const touches[] = {"memset", "memcpy", "memmove", "alloc", NULL};
    const struct profile *profile = inquiry->profile;
    struct stack at = profile->stacks.items[stack];
    uint32_t caller = inquiry->program.innermost[stack];
    const struct function *leaf = &profile->functions.items[profile_holder(profile, at.location)];

    if (caller == NONE)
        return WORK_OTHER;
    if (leaf->object == profile->functions.items[profile->frames.items[caller].function].object)
        return WORK_FAULT;
    if (name_has(leaf, releases))
        return is_housekeeping(inquiry, stack) ? WORK_OTHER : WORK_RELEASE;
    bool is_direct =
        at.parent != NONE &&
        inquiry->program.is_own[profile_holder(profile, profile->stacks.items[at.parent].location)];
    bool is_nameless = leaf->kind == FUNCTION_UNNAMED &&
                       strcmp(profile->objects.items[leaf->object].name, "libc.so.6") == 0;

    return name_has(leaf, touches) || (is_direct && is_nameless) ? WORK_FAULT : WORK_OTHER;
}

static void add_sample(const struct inquiry *inquiry, const struct sample *sample,
                       struct churn *churn)
{
    enum kernel_work work = work_at(inquiry, sample->stack);
    uint64_t part = sample->time_ns / (inquiry->profile->run.wall_ns / RUN_PARTS + 1);

    if (work == WORK_OTHER)
        return;
    churn->ns[work] += sample->weight_ns;
    churn->by_thread[sample->thread] += sample->weight_ns;
    churn->by_frame[work][inquiry->program.innermost[sample->stack]] += sample->weight_ns;
    churn->parts[work] |= 1U << (part < RUN_PARTS ? part : RUN_PARTS - 1);
}

static struct frame heaviest(const struct profile *profile, const uint64_t *by_frame)
{
    size_t best = 0;

    for (size_t i = 0; i < profile->frames.count; i++)
        best = by_frame[i] > by_frame[best] ? i : best;
    return profile->frames.items[best];
}

static bool is_cyclic(const struct churn *churn)
{
    uint32_t faults = churn->parts[WORK_FAULT], releases = churn->parts[WORK_RELEASE];

    /* Releases that a fault follows, in the same part or the next. */
    return __builtin_popcount(releases & (faults | faults >> 1)) >= LEAST_PARTS;
}

void find_page_faults(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    struct churn churn = {.by_thread = alloc_array(profile->threads.count, sizeof(uint64_t))};

    for (int work = WORK_FAULT; work < WORK_KINDS; work++)
        churn.by_frame[work] = alloc_array(profile->frames.count, sizeof(uint64_t));
    VEC_EACH(sample, &profile->samples)
        if (sample->flags & SAMPLE_KERNEL && inquiry_holds(inquiry, sample))
            add_sample(inquiry, sample, &churn);
    double saving_ns = inquiry_wall_of_cpu(inquiry, churn.by_thread);

    if (is_cyclic(&churn) && inquiry_is_notable(inquiry, saving_ns) &&
        churn.ns[WORK_FAULT] >= inquiry->cpu_ns / 100 * LEAST_CPU_PERCENT) {
        struct frame toucher = heaviest(profile, churn.by_frame[WORK_FAULT]);
        struct frame releaser = heaviest(profile, churn.by_frame[WORK_RELEASE]);

        inquiry_report(inquiry, (struct claim){"page_faults", "Reusing it", saving_ns, releaser},
                       "Page faults take %s, most in %s, as memory is allocated again and again; "
                       "%s frees it",
                       number_duration(churn.ns[WORK_FAULT]).text,
                       inquiry_name(inquiry, toucher.function), inquiry_place(inquiry, releaser));
    }
    for (int work = WORK_FAULT; work < WORK_KINDS; work++)
        free(churn.by_frame[work]);
    free(churn.by_thread);
}
