/* Threads that wait by spinning, and a contended spin lock. */
#include "tool/result/spinning.h"

#include "common/base/alloc.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>

#define LEAST_CPU_SHARE 0.25
#define LEAST_NS 150e6 /* of wall time: more than a pool spins once as it starts */
/* Over a shorter wait, spinning is quicker than sleeping and waking. */
#define LEAST_OPENMP_WAIT_NS 200e3

enum family { OPENMP, OPENBLAS, YIELD, PAUSE, LOCK, FAMILIES };

static const struct {
    const char *who, *how, *remedy;
} families[FAMILIES] = {
    [OPENMP] = {"OpenMP's threads", "for one another", "OMP_WAIT_POLICY=passive"},
    [OPENBLAS] = {"OpenBLAS's threads", "for one another",
                  "OPENBLAS_THREAD_TIMEOUT=4 or OPENBLAS_NUM_THREADS=1"},
    [YIELD] = {"Threads", "in sched_yield", "Blocking instead"},
    [PAUSE] = {"Threads", "in a loop that pauses", "Blocking instead"},
    [LOCK] = {"Threads", "for a spin lock", "Less locking"},
};

struct spinning {
    double ns, samples;
    double wall_ns;   /* with the waits for a CPU that went with it */
    double caused_ns; /* the part in which they wait for another thread to finish something */
    double *by_frame;
    struct relief *by_thread;
};

/* FAMILIES for none. OpenMP's locks are timed, and have their own finding. */
static enum family family_of(enum spin spin)
{
    switch (spin) {
    case SPIN_OPENMP_BARRIER:
    case SPIN_OPENMP_TASKS:
    case SPIN_OPENMP_IDLE:
        return OPENMP;
    case SPIN_OPENBLAS:
    case SPIN_OPENBLAS_IDLE:
        return OPENBLAS;
    case SPIN_YIELD:
        return YIELD;
    case SPIN_LOCK:
        return LOCK;
    case SPIN_NONE:
        return PAUSE;
    default:
        return FAMILIES;
    }
}

/* Results of the first release have no markers, and flag samples in OpenMP's run time. */
static bool is_in_program(const struct inquiry *inquiry, uint32_t stack)
{
    return inquiry->program
        .is_own[program_frame_at(&inquiry->program, inquiry->profile->stacks.items[stack].location)
                    .function];
}

static void add_sample(const struct inquiry *inquiry, const struct sample *sample,
                       struct spinning *all)
{
    const struct profile *profile = inquiry->profile;
    enum spin spin =
        function_spin(&profile->functions.items[selection_leaf(inquiry->selection, sample->stack)]);
    double ns = (double)sample->weight_ns;

    if (family_of(spin) == FAMILIES || (!spin && !is_in_program(inquiry, sample->stack)))
        return;
    struct spinning *spinning = &all[family_of(spin)];

    if (!spinning->by_frame) {
        spinning->by_frame = alloc_array(profile->frames.count, sizeof *spinning->by_frame);
        spinning->by_thread = alloc_array(profile->threads.count, sizeof *spinning->by_thread);
    }
    spinning->ns += ns;
    spinning->wall_ns += ns * inquiry_stretch(inquiry, sample->thread);
    spinning->samples++;
    spinning->caused_ns += spin_is_idle(spin) ? 0 : ns;
    spinning->by_thread[sample->thread].gone_ns += ns * inquiry_stretch(inquiry, sample->thread);
    if (inquiry->blamed[sample->stack] != NONE)
        spinning->by_frame[inquiry->blamed[sample->stack]] += ns;
}

struct queueing {
    double all_ns, working_ns; /* the second leaves out the share that went with spinning */
};

static struct queueing queueing_of(const struct inquiry *inquiry)
{
    struct queueing sum = {0};

    for (size_t i = 0; i < inquiry->profile->threads.count; i++) {
        const struct wall_parts *parts = &inquiry->split.threads[i];
        double ns = inquiry->threads[i] ? (double)parts->ns[WALL_QUEUED] : 0;

        sum.all_ns += ns;
        sum.working_ns += ns * (double)wall_working_ns(parts) / fmax(1, (double)wall_cpu_ns(parts));
    }
    return sum;
}

/* Threads spin for one that other people's load keeps from its CPU. That load had at most the CPU
 * time that the program left. */
static double own_ns(const struct inquiry *inquiry, const struct spinning *spinning)
{
    const struct run *run = &inquiry->profile->run;
    double left_ns = (double)run->wall_ns * run->cpus - (double)inquiry->cpu_ns;
    double load_ns =
        fmin(queueing_of(inquiry).working_ns, inquiry->profile->ranks.count ? INFINITY : left_ns);

    return spinning->ns - fmin(spinning->caused_ns, fmax(0, load_ns) * fmax(1, run->cpus - 1.0));
}

static bool is_openmp_explained(const struct inquiry *inquiry, const struct spinning *spinning)
{
    double shares = 0;

    VEC_EACH(part, &inquiry->profile->parallels)
        shares += inquiry->threads[part->thread] ? (double)part->shares : 0;
    return spinning->ns < LEAST_OPENMP_WAIT_NS * shares || inquiry_has(inquiry, "serial_part") ||
           inquiry_has(inquiry, "openmp_imbalance") || inquiry_has(inquiry, "contended_lock");
}

static void judge(const struct inquiry *inquiry, enum family family,
                  const struct spinning *spinning)
{
    double cpu_ns = (double)inquiry->cpu_ns;
    double most_ns = inquiry_upper_ns(spinning->ns, spinning->samples, cpu_ns);
    double blamed_ns = family == LOCK ? spinning->ns : own_ns(inquiry, spinning);

    if (blamed_ns < LEAST_CPU_SHARE * cpu_ns ||
        spinning->wall_ns * blamed_ns / spinning->ns < LEAST_NS ||
        (family == OPENMP && is_openmp_explained(inquiry, spinning)))
        return;
    struct claim claim = {"spinning", families[family].remedy,
                          fmin(most_ns, queueing_of(inquiry).all_ns), NO_PLACE, most_ns};
    const char *where = "for want of work";

    if (2 * spinning->caused_ns > spinning->ns) {
        claim.place = inquiry_heaviest(inquiry, spinning->by_frame);
        where = arena_format(&inquiry->findings->text, "%s, most in %s", families[family].how,
                             inquiry_place(inquiry, claim.place));
    }
    if (family == LOCK) {
        for (size_t i = 0; i < inquiry->profile->threads.count; i++)
            spinning->by_thread[i].gone_ns *= most_ns / spinning->ns;
        claim = (struct claim){"contended_lock", claim.remedy,
                               inquiry_most_saved(inquiry, spinning->by_thread), claim.place, 0};
    }
    inquiry_report(inquiry, claim, "%s spin %s: %s, or %.0f%% of the CPU time",
                   families[family].who, where, time_text(spinning->ns).text,
                   100 * spinning->ns / cpu_ns);
}

void find_spinning(const struct inquiry *inquiry)
{
    struct spinning all[FAMILIES] = {0};

    VEC_EACH(sample, &inquiry->profile->samples)
        if (inquiry_holds(inquiry, sample) && sample->flags & SAMPLE_SPINNING &&
            !(sample->flags & SAMPLE_MPI))
            add_sample(inquiry, sample, all);
    for (enum family family = 0; family < FAMILIES; family++) {
        if (all[family].ns > 0)
            judge(inquiry, family, &all[family]);
        free(all[family].by_frame);
        free(all[family].by_thread);
    }
}
