#include "runtime/sampler/sampler.h"

#include "runtime/core/clock.h"
#include "runtime/core/pause.h"
#include "runtime/core/ticks.h"
#include "runtime/core/translation.h"
#include "runtime/counting/counting.h"
#include "runtime/regions/regions.h"
#include "runtime/sampler/context_x86_64.h"
#include "runtime/sampler/signal_action.h"
#include "runtime/sampler/signal_mask.h"
#include "runtime/sampler/signal_set.h"
#include "runtime/sampler/signal_stack.h"
#include "runtime/sampler/triggers.h"
#include "runtime/trace/gauges.h"
#include "runtime/waits/thread.h"

enum {
    /* Above this rate, short threads are worth the cost of a perf event. */
    EAGER_PERF_HZ = 1000,
    /* Walks of more frames are timed, and spaced out to take this part of the thread's time. */
    COSTLY_DEPTH = 512,
    COST_DIVISOR = 50,
    TICKS_PER_NAME = 32,
    /* One stack says little about a longer gap, whose rest is left to ingest. */
    MOST_MISSED_TICKS = 16,
};

/* A little short, so that a few samples sweep the whole cycle of a program that works in round
 * periods. */
uint64_t sampler_period(uint32_t hz)
{
    return 941300000 / hz;
}

static void read_ticked_clocks(struct sampler *sampler)
{
    uint64_t both_ns = clock_read(thread_clock(0, CPU_CLOCK_TICKED));
    uint64_t user_ns = clock_read(thread_clock(0, CPU_CLOCK_TICKED_USER));

    /* A tick may fall between the two reads. */
    if (user_ns > sampler->user_ns)
        sampler->user_ns = user_ns;
    if (both_ns > user_ns + sampler->kernel_ns)
        sampler->kernel_ns = both_ns - user_ns;
}

/* Adds the weight to the last costly sample, if the next is not due and the stack is still about
 * as deep. */
static bool extend_costly(struct costly_sample *costly, uintptr_t position, uintptr_t stack_top,
                          uint64_t weight_ns)
{
    uintptr_t distance =
        position > costly->position ? position - costly->position : costly->position - position;

    if (!costly->record || costly->record->weight_ns >= costly->spacing_ns ||
        distance > (stack_top - costly->position) / 2)
        return false;
    costly->record->weight_ns += weight_ns;
    return true;
}

static size_t hide_stack(struct track *track)
{
    track->frames[0] = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_PAUSED);
    return 1;
}

static void take_sample(struct thread *thread, const ucontext_t *context, uint64_t weight_ns,
                        bool in_kernel)
{
    struct sampler *sampler = &thread->sampler;
    struct track *track = &thread->sample_track;
    struct costly_sample *costly = &sampler->costly[in_kernel];
    uintptr_t position = context_stack_pointer(context);
    uint32_t region =
        thread->is_bare || membership_is_idle(&thread->openmp) ? 0 : region_current_number();
    uint64_t now_ns = clock_now();
    bool is_hidden = pause_hides_sample(thread, now_ns);

    if (costly->record && (is_hidden || costly->record->region != region ||
                           costly->record->in_mpi != thread->is_in_mpi))
        costly->record = NULL;
    if (extend_costly(costly, position, thread->stack.high, weight_ns))
        return;
    bool is_timed = sampler->was_deep;
    uint64_t cpu_ns = is_timed ? clock_read(thread_clock(0, CPU_CLOCK_EXACT)) : 0;
    size_t depth =
        is_hidden ? hide_stack(track) : unwind_context(context, thread->stack, track->frames);
    uint64_t cost_ns = is_timed ? clock_read(thread_clock(0, CPU_CLOCK_EXACT)) - cpu_ns : 0;
    sampler->was_deep = depth > COSTLY_DEPTH;

    struct raw_sample *sample = track_append(track, RAW_SAMPLE, sizeof *sample, depth);
    *costly =
        (struct costly_sample){sampler->was_deep ? sample : NULL, position, cost_ns * COST_DIVISOR};
    if (!sample) {
        thread->account->no_space_ns += weight_ns;
        return;
    }
    sample->in_kernel = in_kernel;
    sample->in_mpi = thread->is_in_mpi;
    sample->in_openmp_wait = thread->openmp.is_waiting;
    sample->region = region;
    sample->time_ns = now_ns;
    sample->weight_ns = weight_ns;
    lane_commit(&track->lane);
}

/* Every tick in user mode brings a signal, so more ticks than that mean that it was blocked. */
static uint64_t without_blocked_time(struct thread *thread, uint64_t user_ns)
{
    if (user_ns < 4 * recording.tick_ns)
        return user_ns;
    uint64_t blocked_ns = user_ns - recording.tick_ns;
    thread->account->blocked_ns += blocked_ns;
    stream_drop(&recording.image->stream, RAW_DROP_BLOCKED, blocked_ns / recording.period_ns);
    return recording.tick_ns;
}

/* Samples for what is owed, once that is about a period; a thread's first tick always counts. */
static void pay(struct thread *thread, const ucontext_t *context, uint64_t *owed_ns, bool in_kernel)
{
    if (*owed_ns == 0 ||
        (thread->sampler.ticks > 1 && *owed_ns + recording.tick_ns / 2 < recording.period_ns))
        return;
    take_sample(thread, context, *owed_ns, in_kernel);
    *owed_ns = 0;
}

/* On a busy core a thread may run between ticks and meet few of them. This is how far its exact
 * clock has run ahead of all that the triggers have counted, beyond their grain. */
static uint64_t take_missed_time(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    uint64_t grain_ns = recording.tick_ns + (sampler->perf_page ? recording.period_ns : 0);
    uint64_t covered_ns = sampler->counted_ns + grain_ns, cpu_ns = thread->account->cpu_ns;
    uint64_t missed_ns = cpu_ns > covered_ns ? cpu_ns - covered_ns : 0;

    sampler->counted_ns += missed_ns;
    return missed_ns;
}

/* Enters the time since the last call as owed or lost; true if the thread is now in the kernel. */
static bool count_ticks(struct thread *thread, bool leaves_system_call)
{
    struct sampler *sampler = &thread->sampler;
    uint64_t user_before = sampler->user_ns, kernel_before = sampler->kernel_ns;

    read_ticked_clocks(sampler);
    thread_update_account(thread, clock_now());
    uint64_t ticked_user_ns = sampler->user_ns - user_before;
    uint64_t user_ns = without_blocked_time(thread, ticked_user_ns);
    uint64_t kernel_ns = sampler->kernel_ns - kernel_before;
    sampler->kernel_owed_ns += kernel_ns;
    sampler->user_owed_ns += sampler->perf_page ? 0 : user_ns;
    sampler->counted_ns += kernel_ns + ticked_user_ns - (sampler->perf_page ? user_ns : 0);

    /* Most kernels charge a whole tick to one mode. Those that measure each visit to the kernel
     * give a mix, and then only the registers tell; page faults leave no mark there. */
    bool in_kernel = kernel_ns > user_ns || (kernel_ns && leaves_system_call);
    uint64_t missed_ns = take_missed_time(thread), most_ns = MOST_MISSED_TICKS * recording.tick_ns;
    uint64_t vouched_ns = missed_ns < most_ns ? missed_ns : most_ns;
    if (user_ns < ticked_user_ns)
        thread->account->blocked_ns += missed_ns;
    else if (in_kernel)
        sampler->kernel_owed_ns += vouched_ns;
    else if (!sampler->perf_page)
        sampler->user_owed_ns += vouched_ns;
    return in_kernel;
}

static void on_tick(struct thread *thread, const ucontext_t *context)
{
    struct sampler *sampler = &thread->sampler;
    bool in_kernel = count_ticks(thread, context_leaves_system_call(context));

    counting_tick(thread);
    waits_tick(thread, context_stack_pointer(context));
    if (!thread->is_bare)
        gauges_tick();
    if (sampler->ticks++ % TICKS_PER_NAME == 0) {
        thread_update_name(thread);
        ticks_calibrate();
    }
    if (in_kernel || sampler->kernel_owed_ns > 4 * (recording.tick_ns + recording.period_ns))
        pay(thread, context, &sampler->kernel_owed_ns, true);
    if (!in_kernel)
        pay(thread, context, &sampler->user_owed_ns, false);

    /* A thread that has lasted longer than a tick is worth the cost of an event. */
    if (sampler->ticks > 1 || thread->account->cpu_ns > recording.tick_ns)
        trigger_try_perf(thread);
}

static void on_perf_event(struct thread *thread, const ucontext_t *context)
{
    thread->sampler.counted_ns += recording.period_ns;
    take_sample(thread, context, recording.period_ns, false);
}

void sampler_on_signal(int number, siginfo_t *info, void *context)
{
    enum raw_trigger trigger = trigger_of(info);

    if (!trigger) {
        signal_action_forward(number, info, context);
        return;
    }
    struct thread *thread = trigger_thread(info);
    signal_mask_note_ignored(thread, context);
    if (!thread || !thread->sampler.is_on)
        return;
    ucontext_t copy;
    thread->sampler.is_handling = true;
    if (recording.run->finished)
        triggers_stop(thread);
    else if (trigger == RAW_TRIGGER_PERF)
        on_perf_event(thread, translation_map_context(context, &copy));
    else
        on_tick(thread, translation_map_context(context, &copy));
    thread->sampler.is_handling = false;
}

void sampler_init(void)
{
    signal_action_init();
}

void sampler_start(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;

    signal_stack_install(thread);
    signal_mask_adopt(thread);
    sampler->perf_number = -1;
    if (thread->cpu_base_ns)
        read_ticked_clocks(sampler);
    if (recording.run->asked_hz > EAGER_PERF_HZ)
        trigger_try_perf(thread);
    sampler->is_on = true;
    trigger_start_timer(thread);
    if (!sampler->has_timer)
        trigger_try_perf(thread);
}

void sampler_settle(struct thread *thread)
{
    if (thread->sampler.has_timer && (change_real_mask(SIG_BLOCK, 0) & SAMPLE_BIT))
        count_ticks(thread, false);
}

bool sampler_finish(struct thread *thread)
{
    triggers_stop(thread);
    signal_mask_release(thread);
    return signal_stack_remove(thread);
}
