/* Page faults on memory that the program keeps giving back and taking again. */
#include "common/base/alloc.h"
#include "tool/result/spinning.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>
#include <string.h>

/* One allocation faults first and is released last. A loop does both in many parts of its process's
 * life. Releasing a page takes a good part of the time of faulting it in. */
enum { LIFE_PARTS = 32, LEAST_PARTS = 3, LEAST_CPU_PERCENT = 15, MOST_FAULTS_PER_RELEASE = 30 };

enum kernel_work { WORK_OTHER, WORK_FAULT, WORK_RELEASE, WORK_KINDS };

struct cycle {
    uint64_t ns[WORK_KINDS];
    uint32_t parts[WORK_KINDS]; /* a bit for each part of the life */
};

struct churn {
    struct cycle *cycles;         /* by process */
    double *by_frame[WORK_KINDS]; /* of the processes that churn; `WORK_OTHER` is all else */
    uint64_t ns[WORK_KINDS];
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

static enum kernel_work work_of(const struct inquiry *inquiry, const struct sample *sample)
{
    return sample->flags & SAMPLE_KERNEL ? work_at(inquiry, sample->stack) : WORK_OTHER;
}

static bool is_blamed(const struct inquiry *inquiry, const struct sample *sample)
{
    return inquiry_holds(inquiry, sample) && inquiry->blamed[sample->stack] != NONE &&
           sample->weight_ns && !sample_is_spinning(sample);
}

static void add_to_cycle(const struct inquiry *inquiry, const struct sample *sample,
                         struct churn *churn)
{
    uint32_t index = inquiry->profile->threads.items[sample->thread].process;
    const struct process *process = &inquiry->profile->processes.items[index];
    uint64_t part = (sample->time_ns - process->start_ns) /
                    ((process->end_ns - process->start_ns) / LIFE_PARTS + 1);
    enum kernel_work work = work_of(inquiry, sample);

    churn->cycles[index].ns[work] += sample->weight_ns;
    churn->cycles[index].parts[work] |= 1U << (part < LIFE_PARTS ? part : LIFE_PARTS - 1);
}

static bool is_churning(const struct inquiry *inquiry, const struct sample *sample,
                        const struct churn *churn)
{
    if (!is_blamed(inquiry, sample))
        return false;
    const struct cycle *cycle =
        &churn->cycles[inquiry->profile->threads.items[sample->thread].process];
    uint32_t faults = cycle->parts[WORK_FAULT], releases = cycle->parts[WORK_RELEASE];

    /* Releases that a fault follows, in the same part or the next. */
    return __builtin_popcount(releases & (faults | faults >> 1)) >= LEAST_PARTS &&
           cycle->ns[WORK_RELEASE] >= cycle->ns[WORK_FAULT] / MOST_FAULTS_PER_RELEASE;
}

/* By function: it spends more in faults and releases than in all else. */
static bool *find_churners(const struct profile *profile, const struct churn *churn)
{
    double *leads = alloc_array(profile->functions.count, sizeof *leads);
    bool *churners = alloc_array(profile->functions.count, sizeof *churners);

    for (size_t i = 0; i < profile->frames.count; i++)
        leads[profile->frames.items[i].function] += churn->by_frame[WORK_FAULT][i] +
                                                    churn->by_frame[WORK_RELEASE][i] -
                                                    churn->by_frame[WORK_OTHER][i];
    for (size_t i = 0; i < profile->functions.count; i++)
        churners[i] = leads[i] > 0;
    free(leads);
    return churners;
}

/* More than faults and releases can go: mapping, the misses in the caches that follow a fault, and
 * sleep on the kernel's lock of the address space. */
static double most_saved_ns(const struct inquiry *inquiry, const struct churn *churn)
{
    const struct profile *profile = inquiry->profile;
    struct relief *reliefs = alloc_array(profile->threads.count, sizeof *reliefs);
    bool *churners = find_churners(profile, churn);
    double ns = 0, samples = 0;

    VEC_EACH(sample, &profile->samples) {
        if (!is_churning(inquiry, sample, churn))
            continue;
        uint32_t frame = inquiry->blamed[sample->stack];
        if (!churners[profile->frames.items[frame].function] &&
            work_of(inquiry, sample) == WORK_OTHER)
            continue;
        reliefs[sample->thread].gone_cpu_ns += (double)sample->weight_ns;
        ns += (double)sample->weight_ns;
        samples++;
    }
    double margin = inquiry_upper_ns(ns, samples, (double)inquiry->cpu_ns) / ns;

    for (uint32_t i = 0; i < profile->threads.count; i++) {
        reliefs[i].gone_cpu_ns *= margin;
        reliefs[i].gone_ns = reliefs[i].gone_cpu_ns * inquiry_stretch(inquiry, i);
    }
    VEC_EACH(wait, &profile->waits)
        if (wait->kind == WAIT_UNWRAPPED && reliefs[wait->thread].gone_ns > 0)
            reliefs[wait->thread].gone_ns += (double)wait->blocked_ns;
    double most_ns = inquiry_most_saved(inquiry, reliefs);

    free(churners);
    free(reliefs);
    return most_ns;
}

static void judge(const struct inquiry *inquiry, const struct churn *churn)
{
    double cores =
        fmax(1, (double)inquiry->cpu_ns / fmax(1, (double)inquiry->profile->run.wall_ns));

    if (!churn->ns[WORK_FAULT] ||
        churn->ns[WORK_FAULT] < inquiry->cpu_ns / 100 * LEAST_CPU_PERCENT ||
        !inquiry_is_notable(inquiry,
                            (double)(churn->ns[WORK_FAULT] + churn->ns[WORK_RELEASE]) / cores))
        return;
    struct frame toucher = inquiry_heaviest(inquiry, churn->by_frame[WORK_FAULT]);
    struct frame releaser = inquiry_heaviest(inquiry, churn->by_frame[WORK_RELEASE]);

    inquiry_report(
        inquiry,
        (struct claim){"page_faults", "Reusing it", most_saved_ns(inquiry, churn), releaser, 0},
        "Page faults take %s, most in %s, as memory is allocated again and again; %s frees it",
        number_duration(churn->ns[WORK_FAULT]).text, inquiry_place(inquiry, toucher),
        inquiry_place(inquiry, releaser));
}

void find_page_faults(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    struct churn churn = {.cycles = alloc_array(profile->processes.count, sizeof *churn.cycles)};

    for (int work = 0; work < WORK_KINDS; work++)
        churn.by_frame[work] = alloc_array(profile->frames.count, sizeof(double));
    VEC_EACH(sample, &profile->samples)
        if (is_blamed(inquiry, sample) && sample->flags & SAMPLE_KERNEL)
            add_to_cycle(inquiry, sample, &churn);
    VEC_EACH(sample, &profile->samples) {
        if (!is_churning(inquiry, sample, &churn))
            continue;
        enum kernel_work work = work_of(inquiry, sample);

        churn.ns[work] += sample->weight_ns;
        churn.by_frame[work][inquiry->blamed[sample->stack]] += (double)sample->weight_ns;
    }
    judge(inquiry, &churn);
    free(churn.cycles);
    for (int work = 0; work < WORK_KINDS; work++)
        free(churn.by_frame[work]);
}
