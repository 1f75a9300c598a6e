#include "runtime/sampler/crowding.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/sampler/perf_trigger.h"

#include <linux/futex.h>
#include <sys/resource.h>

enum {
    /* Chance leaves a thread without a tick for so many once in 3000 times. */
    STARVED_TICKS = 8,
    CROWD_PER_CPU = 8,
    FEW_CPUS = 8,
    EARLY_IN_RUN_NS = 100000000,
    /* How long a request lasts. Dithering hides starvation, which is therefore given longest. */
    AT_START_NS = 30000000,
    PREEMPTED_NS = 250000000,
    STARVED_NS = 2000000000,
};

/* Returns whether the CPU's slot had to be renewed. */
static bool renew_slot(unsigned cpu, uint64_t now_ns, uint64_t duration_ns)
{
    struct raw_dither *dither = &recording.run->dither;
    _Atomic uint64_t *slot = &dither->slots[cpu % RAW_DITHER_SLOTS];

    if (*slot > now_ns + duration_ns / 2)
        return false;
    if (atomic_exchange(slot, ((now_ns + duration_ns) & ~RAW_DITHER_CPU_BITS) | cpu) < now_ns) {
        dither->requests++;
        SYSCALL(futex, &dither->requests, FUTEX_WAKE, INT32_MAX);
    }
    return true;
}

/* A thread that is moved to another crowded CPU may get no signal there with which to ask. So if it
 * can run on only a few, it asks for all of them. */
static void request_dither(uint64_t duration_ns)
{
    uint64_t now_ns = clock_now(), allowed[RAW_DITHER_SLOTS / 64] = {0};
    unsigned cpu = 0, count = 0;

    if (!recording.run->dither.is_offered || SYSCALL(getcpu, &cpu, NULL, NULL) != 0 ||
        !renew_slot(cpu, now_ns, duration_ns))
        return;
    SYSCALL(sched_getaffinity, 0, sizeof allowed, allowed);
    for (cpu = 0; cpu < RAW_DITHER_SLOTS; cpu++)
        count += allowed[cpu / 64] >> cpu % 64 & 1;
    for (cpu = 0; count <= FEW_CPUS && cpu < RAW_DITHER_SLOTS; cpu++)
        if (allowed[cpu / 64] >> cpu % 64 & 1)
            renew_slot(cpu, now_ns, duration_ns);
}

static struct schedule_reading read_schedule(const struct thread *thread)
{
    struct rusage usage = {0};

    SYSCALL(getrusage, RUSAGE_THREAD, &usage);
    return (struct schedule_reading){
        thread->account->seen_ns, thread->account->cpu_ns, (uint64_t)usage.ru_nvcsw,
        (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw), thread->sampler.ticks};
}

void crowding_start(struct thread *thread)
{
    const struct raw_thread *account = thread->account;

    /* A thread that has no perf event, or a program that starts out in the kernel, may get no
     * signal at which to notice. */
    if (!thread->sampler.perf.ring)
        request_dither(perf_trigger_may_open(thread) ? PREEMPTED_NS : STARVED_NS);
    else if (!thread->created_ns && account->start_ns < recording.run->start_ns + EARLY_IN_RUN_NS)
        request_dither(AT_START_NS);
    if (thread->created_ns && account->start_ns > thread->created_ns + recording.tick_ns / 2)
        request_dither(PREEMPTED_NS);
    /* Opening a perf event is the only cause that the thread has yet had to sleep. */
    thread->sampler.schedule =
        thread->sampler.perf.ring
            ? read_schedule(thread)
            : (struct schedule_reading){.time_ns = account->seen_ns, .cpu_ns = account->cpu_ns};
    thread->sampler.switching = thread->sampler.schedule;
}

void crowding_check(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    struct schedule_reading last = sampler->schedule;
    /* A crowd of threads that each meet a tick or none cannot tell that they are being missed. */
    bool is_in_crowd = !sampler->ticks && !sampler->perf.ring &&
                       recording.image->thread_count > CROWD_PER_CPU * recording.run->cpus;

    if (is_in_crowd ||
        (sampler->has_timer &&
         thread->account->cpu_ns > sampler->tick_cpu_ns + STARVED_TICKS * recording.tick_ns))
        sampler->starved_until_ns = thread->account->seen_ns + STARVED_NS;
    /* The request follows the thread from CPU to CPU. */
    if (sampler->starved_until_ns > thread->account->seen_ns)
        request_dither(sampler->starved_until_ns - thread->account->seen_ns);
    if (thread->account->seen_ns < last.time_ns + 2 * recording.tick_ns)
        return;
    struct schedule_reading now = sampler->schedule = read_schedule(thread);
    if (now.sleeps == last.sleeps &&
        now.cpu_ns < last.cpu_ns + (now.time_ns - last.time_ns) / 4 * 3)
        request_dither(PREEMPTED_NS);
    perf_trigger_judge_turns(thread, &now);
    /* With no perf event, a thread that the ticks begin to miss has no signal at which to ask. */
    if (!sampler->perf.ring && !perf_trigger_may_open(thread))
        request_dither(STARVED_NS);
}

void crowding_finish(struct thread *thread)
{
    _Atomic uint64_t *tickless_ns = &recording.run->dither.tickless_ns;
    const struct raw_thread *account = thread->account;

    if (!(account->triggers & RAW_TRIGGER_TIMER))
        return;
    if (thread->sampler.ticks) {
        *tickless_ns = 0;
        return;
    }
    thread_update_account(thread, clock_now());
    uint64_t own_ns = account->cpu_ns - account->set_up_ns;
    if (atomic_fetch_add(tickless_ns, own_ns) + own_ns > STARVED_TICKS * recording.tick_ns)
        request_dither(STARVED_NS);
}
