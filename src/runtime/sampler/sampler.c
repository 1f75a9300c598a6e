#include "runtime/sampler/sampler.h"

#include "runtime/core/clock.h"
#include "runtime/core/resident.h"
#include "runtime/core/ticks.h"
#include "runtime/core/translation.h"
#include "runtime/counters/overflow_signal.h"
#include "runtime/counting/counting.h"
#include "runtime/sampler/chance.h"
#include "runtime/sampler/context_x86_64.h"
#include "runtime/sampler/crowding.h"
#include "runtime/sampler/io_uring_x86_64.h"
#include "runtime/sampler/masked_wait.h"
#include "runtime/sampler/neighbours.h"
#include "runtime/sampler/perf_trigger.h"
#include "runtime/sampler/sample.h"
#include "runtime/sampler/signal_action.h"
#include "runtime/sampler/signal_set.h"
#include "runtime/sampler/signal_stack.h"
#include "runtime/sampler/strangers.h"
#include "runtime/sampler/tick_trigger.h"
#include "runtime/sampler/wakings.h"
#include "runtime/trace/gauges.h"
#include "runtime/waits/thread.h"

_Static_assert(SAMPLE_SIGNAL == OVERFLOW_SIGNAL, "the handler below serves both");

enum {
    TICKS_PER_NAME = 32,
    /* A thread that has run for this many ticks is worth the cost of a perf event. */
    TICKS_BEFORE_PERF = 3,
    /* Every tick in user mode brings a signal, so this many at once mean that it was blocked. */
    BLOCKED_TICKS = 4,
    /* No signal takes this long to arrive, unless it was blocked. */
    LATE_NS = 200000,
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

static void count_as_blocked(struct thread *thread, uint64_t since_cpu_ns)
{
    uint64_t cpu_ns = thread->account->cpu_ns;
    uint64_t blocked_ns = cpu_ns > since_cpu_ns ? cpu_ns - since_cpu_ns : 0;

    thread->account->blocked_ns += blocked_ns;
    stream_drop(&recording.image->stream, RAW_DROP_BLOCKED, blocked_ns / recording.period_ns);
}

/* A perf event also counts the time that a hypervisor takes, so it runs ahead of the thread's
 * clock. That clock has gained no more than the time of day since it was last read. */
static void advance_account(struct raw_thread *account, const struct overflow *overflow)
{
    if (overflow->cpu_ns <= account->cpu_ns || overflow->time_ns <= account->seen_ns)
        return;
    uint64_t most_ns = account->cpu_ns + (overflow->time_ns - account->seen_ns);

    account->cpu_ns = overflow->cpu_ns < most_ns ? overflow->cpu_ns : most_ns;
    account->seen_ns = overflow->time_ns;
}

/* `context` is NULL if the thread has not come by a signal. */
static void take_overflows(struct thread *thread, const ucontext_t *context)
{
    struct raw_thread *account = thread->account;
    struct overflow overflow;
    bool is_late = false;

    while (perf_trigger_next(thread, &overflow)) {
        overflow.address = translation_map_address(overflow.address);
        is_late = !context || (context_address(context) != overflow.address &&
                               clock_now() - overflow.time_ns > LATE_NS);
        advance_account(account, &overflow);
        if (!is_late)
            wakings_measure(thread, &overflow);
        sample_take(thread, &(struct sighting){.context = is_late ? NULL : context,
                                               .address = overflow.address,
                                               .time_ns = overflow.time_ns,
                                               .weight_ns = overflow.weight_ns,
                                               .cpu_ns = overflow.cpu_ns,
                                               .by_perf = true});
        wakings_sample(thread, &overflow);
    }
    if (is_late && !thread->sampler.perf.overflows_left) {
        thread_update_account(thread, clock_now());
        count_as_blocked(thread, overflow.cpu_ns + recording.period_ns);
    }
}

/* Enters the ticks since the last call as owed, or as lost. The account must be up to date. Returns
 * what the thread's present place may be charged with, or NULL. */
static uint64_t *count_ticks(struct thread *thread, bool leaves_system_call)
{
    struct sampler *sampler = &thread->sampler;
    uint64_t user_before = sampler->user_ns, kernel_before = sampler->kernel_ns;
    uint64_t cpu_before = sampler->tick_cpu_ns;

    read_ticked_clocks(sampler);
    sampler->tick_cpu_ns = thread->account->cpu_ns;
    uint64_t user_ns = sampler->user_ns - user_before;
    uint64_t kernel_ns = sampler->kernel_ns - kernel_before;
    /* Most kernels charge a whole tick to one mode. Those that measure each visit to the kernel
     * give a mix, and then only the registers tell; page faults leave no mark there. */
    bool in_kernel = kernel_ns > user_ns || (kernel_ns && leaves_system_call);

    if (user_ns >= BLOCKED_TICKS * recording.tick_ns) {
        if (!sampler->perf.ring)
            count_as_blocked(thread, cpu_before);
        return NULL;
    }
    sampler->kernel_owed_ns += kernel_ns;
    sampler->user_owed_ns += sampler->perf.ring ? 0 : user_ns;
    if (in_kernel || sampler->kernel_owed_ns > 4 * (recording.tick_ns + recording.period_ns))
        return &sampler->kernel_owed_ns;
    return sampler->perf.ring ? NULL : &sampler->user_owed_ns;
}

static void on_tick(struct thread *thread, const ucontext_t *context)
{
    struct sampler *sampler = &thread->sampler;
    uint64_t *owed_ns = count_ticks(thread, context_leaves_system_call(context));

    counting_tick(thread);
    waits_tick(thread, context_stack_pointer(context));
    if (!thread->is_bare)
        gauges_tick();
    strangers_tick(sampler->ticks);
    neighbours_tick(thread);
    if (sampler->ticks++ % TICKS_PER_NAME == 0) {
        thread_update_name(thread);
        ticks_calibrate();
        if (!thread->is_bare)
            resident_peak_update();
    }
    if (owed_ns && *owed_ns && *owed_ns + recording.tick_ns / 2 >= recording.period_ns) {
        sample_take(thread, &(struct sighting){.context = context,
                                               .time_ns = thread->account->seen_ns,
                                               .weight_ns = *owed_ns,
                                               .cpu_ns = sampler->tick_cpu_ns,
                                               .in_kernel = owed_ns == &sampler->kernel_owed_ns});
        *owed_ns = 0;
    }
}

static void on_trigger(struct thread *thread, const ucontext_t *context, bool is_tick)
{
    /* Go's run time may take over the register that thread-local variables are found by. */
    if (!thread->is_bare && !has_thread_locals()) {
        thread->is_bare = true;
        perf_trigger_close(thread);
    }
    take_overflows(thread, context);
    if (is_tick)
        thread_update_account(thread, clock_now());
    crowding_check(thread);
    if (is_tick)
        on_tick(thread, context);
    else
        waits_sample(thread, context_stack_pointer(context));
    if (thread->sampler.perf.ring ||
        thread->account->cpu_ns > TICKS_BEFORE_PERF * recording.tick_ns)
        perf_trigger_keep_open(thread);
}

/* Where the user's queue of signals is full, the kernel sends SIGIO for an overflow. */
static bool is_from_perf(const struct thread *thread, const siginfo_t *info)
{
    if (info->si_signo == SAMPLE_SIGNAL)
        return info->si_code == POLL_IN || info->si_code == POLL_HUP;
    return info->si_code == SI_KERNEL && thread && perf_trigger_owes_signal(thread);
}

static void on_own_signal(struct thread *thread, const ucontext_t *context, bool ticked)
{
    ucontext_t copy;

    thread->sampler.perf.signals += !ticked;
    thread->sampler.is_handling = true;
    if (recording.run->finished)
        sampler_stop(thread);
    else
        on_trigger(thread, translation_map_context(context_behind_handlers(context), &copy),
                   ticked);
    thread->sampler.held_back_in = 0;
    thread->sampler.is_handling = false;
}

static __attribute__((noinline)) void handle_signal(int number, siginfo_t *info, void *context)
{
    if (strangers_take_signal(info, context))
        return;

    struct thread *ticked = tick_trigger_thread(info);
    struct thread *thread = ticked || !has_thread_locals() ? ticked : thread_current;
    bool is_own = ticked || is_from_perf(thread, info);

    if (is_own && thread && is_recording() && thread->sampler.is_on)
        on_own_signal(thread, context, ticked);
    if (is_own && thread && number == SAMPLE_SIGNAL)
        masked_wait_resume(thread, context);
    if (ticked && !translation_has_begun())
        io_uring_resume(context);
    /* Nothing tells the perf event of an overflow handler from the sampler's. */
    if (!is_own || overflow_signal_is_one(info))
        signal_action_forward(number, info, context);
}

void sampler_on_signal(int number, siginfo_t *info, void *context)
{
    stop_checking_alignment();
    handle_signal(number, info, context);
}

void sampler_init(void)
{
    signal_action_init();
}

void sampler_start(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;

    change_real_mask(SIG_BLOCK, SAMPLE_BIT);
    signal_stack_install(thread);
    if (thread->cpu_base_ns)
        read_ticked_clocks(sampler);
    /* At a low rate, a short thread's chance of a sample is then in proportion to its length. */
    if (recording.period_ns > recording.tick_ns) {
        sampler->user_owed_ns = chance_below(thread, recording.period_ns - recording.tick_ns);
        sampler->kernel_owed_ns = sampler->user_owed_ns;
    }
    tick_trigger_start(thread);
    perf_trigger_start(thread);
    if (!sampler->perf.ring)
        thread_update_account(thread, clock_now());
    sampler->tick_cpu_ns = thread->account->set_up_ns = thread->account->cpu_ns;
    crowding_start(thread);
    sampler->is_on = true;
    change_real_mask(SIG_UNBLOCK, SAMPLE_BIT);
}

void sampler_settle(struct thread *thread)
{
    if (!thread->sampler.is_on || thread->sampler.is_handling)
        return;
    crowding_finish(thread);
    if (change_real_mask(SIG_BLOCK, 0) & SAMPLE_BIT) {
        take_overflows(thread, NULL);
        thread_update_account(thread, clock_now());
        count_ticks(thread, false);
    }
}

void sampler_stop(struct thread *thread)
{
    thread->sampler.is_on = false;
    atomic_signal_fence(memory_order_seq_cst);
    tick_trigger_stop(thread);
    if (thread->tid == SYSCALL(gettid))
        perf_trigger_close(thread);
    else
        perf_trigger_revoke(thread);
}

bool sampler_finish(struct thread *thread)
{
    sampler_stop(thread);
    /* The thread may have been cancelled by a call that sonde did not see. */
    signal_action_reclaim();
    return signal_stack_remove(thread);
}

/* The kernel itself drops the signal of a timer. If the exec fails, a tick opens a new event. */
void sampler_before_exec(void)
{
    const unsigned long wanted = SAMPLE_BIT;
    struct thread *thread = recorded_thread();

    if (!thread || !thread->sampler.perf.ring || thread->tid != SYSCALL(gettid))
        return;
    unsigned long mask = change_real_mask(SIG_BLOCK, SAMPLE_BIT);
    perf_trigger_close(thread);
    while (SYSCALL(rt_sigtimedwait, &wanted, NULL, &(struct timespec){0}, sizeof wanted) > 0)
        continue;
    change_real_mask(SIG_SETMASK, mask);
}
