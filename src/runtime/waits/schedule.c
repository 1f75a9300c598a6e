#include "runtime/waits/schedule.h"

#include "common/base/decimal.h"
#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/kernel_file.h"

#include <sys/resource.h>

enum {
    MARK_NS = 700, /* what one is taken to cost */
    /* Marks and walks may each take this part of the CPU time, or of the wall time... */
    CPU_SHARE = 500,
    WALL_SHARE = 5000,
    /* ...and may save up this much. */
    MOST_MARK_CREDIT_NS = 48 * MARK_NS,
    MOST_WALK_CREDIT_NS = 400000,

    /* A process's first walk faults in unwind tables for a fifth of a millisecond. While processes
     * start faster than this, each begins with a debt that 10 ms of CPU time or 100 ms pay off. */
    FIRST_PROCESSES = 64,
    PROCESS_SPACING_NS = 10000000,
    FIRST_WALK_DEBT_NS = 40000,

    /* Time off the CPU that no sleeper explains is sleep if it is longer than a preemption, or than
     * the error of the shares. */
    LONGEST_PREEMPTION_NS = 25000000,
    SHARES_ERROR_NS = 1000000,

    /* A thread with less sleep cannot have waited long for a CPU on waking. */
    SLEEP_WORTH_SCHEDSTAT_NS = 200000,
    /* Threads that hardly ran read it this far apart, after the process's first ones. */
    SCHEDSTAT_SPACING_NS = 10000000,
    FREE_SCHEDSTATS = 64,
};

/* A process's first thread was queued before it began, too. Reading how long would slow every exec,
 * so that is left until it has lasted this long. Its wakings until then count as sleep. */
static const uint64_t base_unknown = UINT64_MAX, age_worth_base_ns = 10000000;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static float lesser(float a, float b)
{
    return a < b ? a : b;
}

/* The second number of schedstat; 0 if the kernel keeps none. */
static uint64_t queued_ns_of(int tid)
{
    char text[3 * DECIMAL_BYTES + 1];

    task_file_read(tid, "schedstat", text, sizeof text);
    return decimal_second(text);
}

void schedule_read_queued(struct raw_thread *account, uint64_t base_ns)
{
    if (base_ns != base_unknown)
        account->queued_ns = time_between(base_ns, queued_ns_of(account->tid));
}

static void read_switches(struct wait_mark *mark)
{
    struct rusage usage = {0};

    SYSCALL(getrusage, RUSAGE_THREAD, &usage);
    mark->sleeps = (uint64_t)usage.ru_nvcsw;
    mark->preemptions = (uint64_t)usage.ru_nivcsw;
}

void schedule_start(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;

    waits->mark =
        (struct wait_mark){.ns = thread->account->start_ns, .cpu_ns = thread->cpu_base_ns};
    waits->mark_credit_ns = MOST_MARK_CREDIT_NS;
    waits->walk_credit_ns = MOST_WALK_CREDIT_NS;
    waits->queued_base_ns =
        thread->created_ns ? time_between(thread->created_ns, waits->mark.ns) : base_unknown;
    if (thread->created_ns)
        return;
    read_switches(&waits->mark);
    waits->is_thrifty = recording.run->images >
                        FIRST_PROCESSES + time_between(recording.run->start_ns, waits->mark.ns) /
                                              PROCESS_SPACING_NS;
    if (waits->is_thrifty)
        waits->walk_credit_ns = -FIRST_WALK_DEBT_NS;
}

void schedule_add_sleeper(struct thread *thread, struct raw_wait *row, uint64_t wall_ns,
                          uint32_t calls, float share)
{
    struct raw_sleeper *sleeper = &row->sleeper;

    if (sleeper->calls <= 0) {
        sleeper->next = thread->waits.sleepers;
        thread->waits.sleepers = row;
    }
    sleeper->wall_ns += (float)wall_ns;
    sleeper->calls += (float)calls;
    sleeper->likely_ns += share * (float)wall_ns;
    sleeper->likely_sleeps += share * (float)calls;
}

/* Shares out what the kernel has measured, as far as the sleepers can have had it, and gives the
 * part that they took. `calls` gets their number. */
static struct sleep share_among_sleepers(struct thread_waits *waits, struct sleep all, float *calls)
{
    const float most_factor = 2;
    float likely_ns = 1, likely_sleeps = 1e-3F;
    struct sleep given = {0};

    for (const struct raw_wait *row = waits->sleepers; row; row = row->sleeper.next) {
        likely_ns += row->sleeper.likely_ns;
        likely_sleeps += row->sleeper.likely_sleeps;
        *calls += row->sleeper.calls;
    }
    float time_factor = lesser((float)all.ns / likely_ns, most_factor);
    float count_factor = (float)all.count / likely_sleeps;

    while (waits->sleepers) {
        struct raw_wait *row = waits->sleepers;
        struct raw_sleeper own = row->sleeper;
        uint64_t ns = (uint64_t)lesser(own.likely_ns * time_factor, own.wall_ns);
        uint64_t count = (uint64_t)(lesser(own.likely_sleeps * count_factor, own.calls) + 0.5F);

        row->asleep_ns += ns = least(ns, all.ns - given.ns);
        row->sleeps += count = least(count, all.count - given.count);
        row->estimates |= ns ? RAW_ESTIMATED_SLEEP : 0;
        given = (struct sleep){given.ns + ns, given.count + count};
        row->sleeper = (struct raw_sleeper){0};
        waits->sleepers = own.next;
    }
    return given;
}

/* The sleep in the time off the CPU that the sleepers have left. */
static struct sleep sleep_in(struct sleep rest, bool can_calls_explain, uint64_t preemptions)
{
    if (rest.ns >= (preemptions ? LONGEST_PREEMPTION_NS : SHARES_ERROR_NS))
        return rest;
    if (can_calls_explain || !rest.count)
        return (struct sleep){0};
    return (struct sleep){rest.ns * rest.count / (rest.count + preemptions), rest.count};
}

static void enter_time_off(struct thread *thread, struct sleep off, uint64_t preemptions,
                           bool has_sleepers)
{
    struct thread_waits *waits = &thread->waits;
    struct sleep asleep = off.count ? off : (struct sleep){0}, given = {0};
    float calls = 0;

    if (has_sleepers) {
        given = share_among_sleepers(waits, asleep, &calls);
        /* The number of calls may be an estimate from a few. */
        asleep = sleep_in((struct sleep){asleep.ns - given.ns, asleep.count - given.count},
                          (float)off.count <= calls * (waits->quick ? 2 : 1), preemptions);
    }
    waits->unclaimed.ns += asleep.ns;
    waits->unclaimed.count += asleep.count;
    thread->account->sleeps += given.count + asleep.count;
    thread->account->preempted_ns += off.ns - given.ns - asleep.ns;
}

/* Few chosen calls stand badly for the rest, so the marks around one call put off the sharing. */
static void sort_time_off(struct thread *thread, struct sleep off, uint64_t preemptions,
                          uint64_t now_ns, bool is_before_call)
{
    struct thread_waits *waits = &thread->waits;

    if (waits->is_call_apart || !off.count) {
        enter_time_off(thread, off, preemptions, false);
    } else {
        waits->unshared =
            (struct sleep){waits->unshared.ns + off.ns, waits->unshared.count + off.count};
        waits->unshared_preemptions += preemptions;
    }
    if (waits->is_call_apart || (is_before_call && now_ns < waits->shared_ns + recording.tick_ns))
        return;
    enter_time_off(thread, waits->unshared, waits->unshared_preemptions, waits->sleepers);
    waits->unshared = (struct sleep){0};
    waits->unshared_preemptions = 0;
    waits->shared_ns = now_ns;
}

static void add_credit(int64_t *credit_ns, uint64_t ns, int64_t most_ns)
{
    *credit_ns = *credit_ns + (int64_t)ns < most_ns ? *credit_ns + (int64_t)ns : most_ns;
}

static void read_queued_base(struct thread *thread)
{
    thread->waits.queued_base_ns =
        time_between(thread->account->preempted_ns, queued_ns_of(thread->tid));
    read_switches(&thread->waits.mark); /* the reading itself may sleep */
}

static uint64_t mark(struct thread *thread, bool is_before_call)
{
    struct thread_waits *waits = &thread->waits;
    struct wait_mark last = waits->mark, now;

    read_switches(&now);
    /* Reading the CPU clock can end the thread's turn, so the time of day is read after it. */
    now.cpu_ns = clock_read(thread_clock(0, CPU_CLOCK_EXACT));
    now.ns = clock_now();
    uint64_t wall_ns = time_between(last.ns, now.ns),
             cpu_ns = time_between(last.cpu_ns, now.cpu_ns);
    uint64_t off_ns = time_between(cpu_ns, wall_ns);
    uint64_t credit_ns = cpu_ns / CPU_SHARE + wall_ns / WALL_SHARE;

    sort_time_off(thread, (struct sleep){off_ns, time_between(last.sleeps, now.sleeps)},
                  time_between(last.preemptions, now.preemptions), now.ns, is_before_call);
    add_credit(&waits->mark_credit_ns, credit_ns, MOST_MARK_CREDIT_NS);
    add_credit(&waits->walk_credit_ns, 2 * credit_ns, MOST_WALK_CREDIT_NS);
    waits->is_thrifty &= waits->walk_credit_ns <= 0;
    thread->account->seen_ns = now.ns;
    thread->account->cpu_ns = time_between(thread->cpu_base_ns, now.cpu_ns);
    /* CPU time that has run ahead, by the jitter between the two reads, is carried over. */
    if (!off_ns)
        now.cpu_ns = last.cpu_ns + wall_ns;
    waits->mark = now;
    return now.ns;
}

uint64_t schedule_mark(struct thread *thread)
{
    return mark(thread, false);
}

bool schedule_is_behind(const struct thread *thread)
{
    return thread->waits.queued_base_ns == base_unknown && !thread->is_bare &&
           !thread->waits.is_thrifty &&
           time_between(thread->account->start_ns, thread->waits.mark.ns) > age_worth_base_ns;
}

void schedule_keep_up(struct thread *thread)
{
    if (schedule_is_behind(thread))
        read_queued_base(thread);
}

static void mark_on_credit(struct thread *thread, bool is_before_call)
{
    int64_t *credit_ns = &thread->waits.mark_credit_ns;

    *credit_ns -= *credit_ns > -MOST_MARK_CREDIT_NS ? MARK_NS : 0;
    mark(thread, is_before_call);
}

void schedule_mark_before_call(struct thread *thread)
{
    mark_on_credit(thread, true);
    schedule_keep_up(thread);
}

void schedule_mark_after_call(struct thread *thread)
{
    mark_on_credit(thread, false);
}

/* A program of many short threads must not pay for a file in each. */
static bool is_schedstat_due(uint64_t now_ns)
{
    static _Atomic uint64_t spent_until_ns;
    uint64_t earliest_ns = time_between((uint64_t)FREE_SCHEDSTATS * SCHEDSTAT_SPACING_NS, now_ns);
    uint64_t until_ns = spent_until_ns;

    if (until_ns > now_ns)
        return false;
    spent_until_ns = (until_ns > earliest_ns ? until_ns : earliest_ns) + SCHEDSTAT_SPACING_NS;
    return true;
}

void schedule_settle(struct thread *thread)
{
    struct raw_thread *account = thread->account;
    thread->waits.is_call_apart = false;
    uint64_t now_ns = schedule_mark(thread), life_ns = time_between(account->start_ns, now_ns);

    if (account->sleeps && !thread->is_bare &&
        life_ns > account->cpu_ns + account->preempted_ns + SLEEP_WORTH_SCHEDSTAT_NS &&
        (account->cpu_ns > SCHEDSTAT_SPACING_NS / 2 || is_schedstat_due(now_ns)))
        schedule_read_queued(account, thread->waits.queued_base_ns);
}
