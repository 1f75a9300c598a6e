/* Calls a set's handler as its events grow. A signal, from perf or a timer, only says "look now":
 * the values decide, so signals that merge or come late lose nothing. */
#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/counters/cpu_x86_64.h"
#include "runtime/counters/overflow_signal.h"
#include "runtime/counters/set.h"

#include <errno.h>
#include <string.h>

/* A late signal makes up for this many crossings, so a slow handler cannot starve the program. */
enum { POLL_NS = 1000000, MOST_CALLS_AT_ONCE = 4 };

static int peek(const struct part *part, size_t index, int64_t *value)
{
    int64_t values[COUNTER_SET_MOST];
    uint64_t scaled = 0;

    if (part->source->peek)
        return part->source->peek(part->state, index, value);
    int result = part->source->read(part->state, values, &scaled);
    *value = result == 0 ? values[index] : 0;
    return result;
}

/* Reads the events that have a threshold, and returns a bit for each that it could read. */
static uint64_t peek_armed(const struct layout *layout, int64_t *values)
{
    uint64_t known = 0;

    for (const struct part *part = layout->parts; part < layout->parts + layout->part_count; part++)
        for (size_t i = 0; i < part->request.count; i++) {
            size_t place = part->places[i];
            if (layout->members[place].threshold > 0 && peek(part, i, &values[place]) == 0)
                known |= 1ULL << place;
        }
    return known;
}

static uint64_t take_crossings(struct counter_set *set, const int64_t *values, uint64_t known)
{
    uint64_t crossed = 0;

    for (; known; known &= known - 1) {
        int place = __builtin_ctzll(known);
        const struct member *member = &set->layout->members[place];
        int64_t *due = &set->overflow.due[place];
        if (values[place] < *due)
            continue;
        int64_t more = (values[place] - *due) / member->threshold;
        bool is_signalled = !member->is_polled && member->event.label != COUNTER_PROGRAM;
        int64_t owed = !is_signalled               ? 0
                       : more < MOST_CALLS_AT_ONCE ? more
                                                   : MOST_CALLS_AT_ONCE - 1;
        *due += (more - owed + 1) * member->threshold;
        crossed |= 1ULL << place;
    }
    return crossed;
}

void counter_notify(struct counter_set *set, void *pc, void *ucontext)
{
    struct overflow *overflow = &set->overflow;
    int64_t values[COUNTER_SET_MOST];

    if (!counter_set_is_running(set) || atomic_exchange(&overflow->is_held, true))
        return;
    /* Read anew each time, since the handler may reset or stop the set. */
    for (int call = 0; call < MOST_CALLS_AT_ONCE && overflow->is_armed; call++) {
        uint64_t crossed = take_crossings(set, values, peek_armed(set->layout, values));
        if (!crossed)
            break;
        overflow->handler(overflow->context, crossed, pc, ucontext);
    }
    overflow->is_held = false;
}

static void close_triggers(struct counter_set *set)
{
    for (size_t i = 0; i < set->layout->count; i++) {
        if (set->overflow.triggers[i])
            SYSCALL(munmap, set->overflow.triggers[i], PAGE_BYTES);
        set->overflow.triggers[i] = NULL;
    }
}

/* Where one is refused, the timer has to do. */
static void open_triggers(struct counter_set *set)
{
    for (size_t i = 0; i < set->layout->count; i++) {
        const struct member *member = &set->layout->members[i];
        if (member->threshold > 0 && !member->is_polled && member->event.has_trigger)
            set->overflow.triggers[i] =
                overflow_signal_trigger(member->event.trigger, member->threshold);
    }
}

void overflow_look(ucontext_t *interrupted, bool renews)
{
    int tid = (int)SYSCALL(gettid), saved_errno = errno;
    struct watch *watches = counter_process->watches;

    for (struct watch *watch = watches; watch < watches + counter_process->watch_count; watch++) {
        if (watch->tid != tid)
            continue;
        watch->is_visited = true;
        struct counter_set *set = watch->set;
        if (set && watch->tid == tid && renews) {
            close_triggers(set);
            open_triggers(set);
        }
        if (set && watch->tid == tid)
            counter_notify(set, context_program_counter(interrupted), interrupted);
        watch->is_visited = false;
    }
    errno = saved_errno;
}

bool overflow_watches_caller(void)
{
    const struct counter_process *process = counter_process;
    size_t count = process ? process->watch_count : 0;
    int tid = count ? (int)SYSCALL(gettid) : 0;

    for (size_t i = 0; i < count; i++)
        if (process->watches[i].tid == tid)
            return true;
    return false;
}

static struct watch *claim_watch(int tid)
{
    struct counter_process *process = counter_process;

    for (size_t i = 0; i < MOST_WATCHES; i++) {
        int nobody = 0;
        if (!atomic_compare_exchange_strong(&process->watches[i].tid, &nobody, tid))
            continue;
        size_t count = process->watch_count;
        while (count <= i && !atomic_compare_exchange_weak(&process->watch_count, &count, i + 1))
            continue;
        return &process->watches[i];
    }
    return NULL;
}

static bool start_timer(struct overflow *overflow, int tid)
{
    struct sigevent event = overflow_signal_event(tid);
    const struct itimerspec period = {.it_interval.tv_nsec = POLL_NS, .it_value.tv_nsec = POLL_NS};

    overflow->has_timer =
        SYSCALL(timer_create, thread_clock(0, CPU_CLOCK_EXACT), &event, &overflow->timer) == 0;
    return overflow->has_timer && SYSCALL(timer_settime, overflow->timer, 0, &period, NULL) == 0;
}

int overflow_begin(struct counter_set *set, struct counter_problem *problem)
{
    struct overflow *overflow = &set->overflow;
    bool is_armed = false, is_polled = false;

    /* After a fork, these are the parent's. */
    overflow->watch = NULL;
    overflow->has_timer = false;
    memset(overflow->triggers, 0, set->layout->count * sizeof *overflow->triggers);
    for (size_t i = 0; i < set->layout->count; i++) {
        const struct member *member = &set->layout->members[i];
        overflow->due[i] = member->threshold;
        is_armed |= member->threshold > 0;
        /* A trigger misses the growth in kernel mode. */
        is_polled |= member->threshold > 0 && (member->is_polled || member->event.has_trigger);
    }
    atomic_store_explicit(&overflow->is_held, true, memory_order_relaxed);
    atomic_store_explicit(&overflow->is_armed, is_armed, memory_order_release);
    if (!is_armed)
        return 0;
    overflow_signal_take();
    int tid = (int)SYSCALL(gettid);
    overflow->watch = claim_watch(tid);
    if (!overflow->watch || (is_polled && !start_timer(overflow, tid)))
        return counter_fail(problem, COUNTER_NO_RESOURCE, -ENOMEM,
                            "too many timers or sets with overflow handlers", NULL);
    return 0;
}

void overflow_release(struct counter_set *set)
{
    if (set->overflow.is_armed) {
        open_triggers(set);
        set->overflow.watch->set = set;
    }
    atomic_store_explicit(&set->overflow.is_held, false, memory_order_release);
}

void overflow_end(struct counter_set *set)
{
    struct overflow *overflow = &set->overflow;
    struct watch *watch = overflow->watch;

    if (!overflow->is_armed)
        return;
    overflow->is_armed = false;
    if (overflow->has_timer)
        SYSCALL(timer_delete, overflow->timer);
    if (!watch)
        return;
    watch->set = NULL;
    while (watch->is_visited && watch->tid != SYSCALL(gettid))
        SYSCALL(sched_yield);
    close_triggers(set);
    watch->tid = 0;
}

/* Between a suspend and a resume, `due` is relative to the present value. */
static void shift_due(struct counter_set *set, int sign)
{
    int64_t values[COUNTER_SET_MOST];

    for (uint64_t known = peek_armed(set->layout, values); known; known &= known - 1)
        set->overflow.due[__builtin_ctzll(known)] += sign * values[__builtin_ctzll(known)];
}

bool overflow_suspend(struct counter_set *set)
{
    if (!set->overflow.is_armed)
        return false;
    bool was_held = atomic_exchange(&set->overflow.is_held, true);
    shift_due(set, -1);
    return was_held;
}

void overflow_resume(struct counter_set *set, bool was_held)
{
    if (!set->overflow.is_armed)
        return;
    shift_due(set, 1);
    set->overflow.is_held = was_held;
}
