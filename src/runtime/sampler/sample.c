#include "runtime/sampler/sample.h"

#include "runtime/core/clock.h"
#include "runtime/core/pause.h"
#include "runtime/regions/regions.h"
#include "runtime/sampler/context_x86_64.h"

enum {
    /* Walks of more frames are timed, and spaced out to take this part of the thread's time. */
    COSTLY_DEPTH = 512,
    COST_DIVISOR = 50,
    /* So many walks of a cut stack may come before they are due, when its outer end changes. */
    EARLY_WALKS = 4,
};

/* See struct raw_sample. */
static uint64_t clock_of(const struct thread *thread, const struct sighting *sighting)
{
    const struct raw_thread *account = thread->account;
    uint64_t other_ns = account->set_up_ns + account->no_space_ns + account->blocked_ns +
                        (sighting->by_perf ? 0 : thread->sampler.perf_sampled_ns);

    return sighting->cpu_ns > other_ns ? sighting->cpu_ns - other_ns : 0;
}

static void weigh(struct thread *thread, struct raw_sample *sample, const struct sighting *sighting)
{
    sample->weight_ns += sighting->weight_ns;
    sample->clock_ns = clock_of(thread, sighting);
    if (sighting->by_perf)
        thread->sampler.perf_sampled_ns += sighting->weight_ns;
}

static bool is_about_as_deep(uintptr_t earlier, uintptr_t position, uintptr_t stack_top)
{
    return (position > earlier ? position - earlier : earlier - position) <=
           (stack_top - earlier) / 2;
}

/* Whether the last costly sample can stand for this one too: the next walk is not due, and the
 * stack is still about as deep. */
static bool is_like(const struct costly_sample *costly, const struct raw_sample *next,
                    uintptr_t position, uintptr_t stack_top)
{
    const struct raw_sample *last = costly->record;

    return last && last->weight_ns < costly->spacing_ns && last->region == next->region &&
           last->in_mpi == next->in_mpi && last->by_perf == next->by_perf &&
           is_about_as_deep(costly->position, position, stack_top);
}

/* The walks of a cut stack lie too far apart for one to stand for the time between them, so each
 * sample walks the inner end. Returns whether that is enough. */
static bool keeps_outer_end(struct thread *thread, const struct sighting *sighting)
{
    struct cut_walk *last = &thread->sampler.cut;

    last->due_in_ns -=
        last->due_in_ns < sighting->weight_ns ? last->due_in_ns : sighting->weight_ns;
    if (!last->stack.outer_start || !last->due_in_ns ||
        !is_about_as_deep(last->position, context_stack_pointer(sighting->context),
                          thread->stack.high))
        return false;
    if (last->due_in_ns > EARLY_WALKS * last->spacing_ns ||
        unwind_has_same_outer_end(sighting->context, thread->stack, &last->stack))
        return true;
    last->due_in_ns += last->spacing_ns;
    return false;
}

/* Returns the depth, and the CPU time that the walk took if the last one was deep. */
static size_t walk(struct thread *thread, const ucontext_t *context, uint64_t *cost_ns)
{
    struct sampler *sampler = &thread->sampler;
    struct cut_walk *cut = &sampler->cut;
    uint64_t start_ns = sampler->was_deep ? clock_read(thread_clock(0, CPU_CLOCK_EXACT)) : 0;
    size_t depth = unwind_context(context, thread->stack, thread->sample_track.frames, &cut->stack);

    *cost_ns = start_ns ? clock_read(thread_clock(0, CPU_CLOCK_EXACT)) - start_ns : 0;
    sampler->was_deep = depth > COSTLY_DEPTH;
    cut->position = context_stack_pointer(context);
    cut->spacing_ns = *cost_ns * COST_DIVISOR;
    if (!cut->stack.outer_start || cut->due_in_ns < cut->spacing_ns)
        cut->due_in_ns = cut->spacing_ns;
    return depth;
}

static struct raw_sample describe(const struct thread *thread, const struct sighting *sighting)
{
    bool has_region = !thread->is_bare && !membership_is_idle(&thread->openmp);

    return (struct raw_sample){.in_kernel = sighting->in_kernel,
                               .by_perf = sighting->by_perf,
                               .in_mpi = thread->is_in_mpi,
                               .in_openmp_wait = thread->openmp.is_waiting,
                               .region = has_region ? region_current_number() : 0,
                               .time_ns = sighting->time_ns};
}

void sample_take(struct thread *thread, const struct sighting *sighting)
{
    struct track *track = &thread->sample_track;
    struct costly_sample *costly = &thread->sampler.costly[sighting->in_kernel];
    struct raw_sample described = describe(thread, sighting);
    uintptr_t position = sighting->context ? context_stack_pointer(sighting->context) : 0;
    uint64_t cost_ns = 0;
    size_t depth = 0;
    bool can_stand_for_more = false;

    if (pause_hides_sample(thread, sighting->time_ns)) {
        track->frames[depth++] = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_PAUSED);
    } else if (sighting->is_waking) {
        track->frames[depth++] = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_WAKING);
    } else if (!sighting->context) {
        track->frames[depth++] = unwind_frame_at(sighting->address);
        track->frames[depth++] = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_CALLERS_UNKNOWN);
    } else if (is_like(costly, &described, position, thread->stack.high)) {
        weigh(thread, costly->record, sighting);
        return;
    } else {
        struct cut_stack *cut = &thread->sampler.cut.stack;

        depth = keeps_outer_end(thread, sighting)
                    ? unwind_inner_end(sighting->context, thread->stack, track->frames, cut)
                    : walk(thread, sighting->context, &cost_ns);
        can_stand_for_more = depth > COSTLY_DEPTH && !cut->outer_start;
        if (thread->sampler.held_back_in)
            track->frames[0] = unwind_frame_at(thread->sampler.held_back_in);
    }

    uint32_t chunks = track->lane.chunks;
    struct raw_sample *sample = track_append(track, RAW_SAMPLE, sizeof *sample, depth);
    struct costly_sample *other = &thread->sampler.costly[!sighting->in_kernel];
    /* The earlier samples may be unmapped. And each trigger's clocks must stay in order, so only
     * its latest sample can stand for more. */
    if (track->lane.chunks != chunks ||
        (other->record && other->record->by_perf == sighting->by_perf))
        other->record = NULL;
    *costly = (struct costly_sample){can_stand_for_more ? sample : NULL, position,
                                     cost_ns * COST_DIVISOR};
    if (!sample) {
        thread->account->no_space_ns += sighting->weight_ns;
        return;
    }
    described.head = sample->head;
    *sample = described;
    weigh(thread, sample, sighting);
    lane_commit(&track->lane);
}
