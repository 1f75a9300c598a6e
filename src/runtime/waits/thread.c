#include "runtime/waits/thread.h"

#include "runtime/core/clock.h"
#include "runtime/core/hot_calls.h"
#include "runtime/core/known_stacks.h"
#include "runtime/waits/calls.h"
#include "runtime/waits/entry.h"
#include "runtime/waits/lending.h"
#include "runtime/waits/rows.h"
#include "runtime/waits/schedule.h"

/* A signal handler may make calls between the notice and the vfork. */
enum { CHECKS_AFTER_VFORK = 8 };

void wait_expect_guest(bool stays)
{
    struct thread *thread = recorded_thread();

    quick_current = NULL;
    if (thread && thread->waits.guest_checks != GUEST_STAYS)
        thread->waits.guest_checks = stays ? GUEST_STAYS : CHECKS_AFTER_VFORK;
}

void wait_note_death(int pid)
{
    if (!is_recording())
        return;
    struct raw_run *run = recording.run;
    run->deaths[atomic_fetch_add(&run->death_count, 1) % RAW_DEATHS] =
        (struct raw_death){pid, clock_now()};
}

/* Under `sonde count` times mean little, so no waits are kept. */
void waits_start(struct thread *thread)
{
    if (recording.run->counts_exactly)
        return;
    rows_start(&thread->waits);
    schedule_start(thread);
    lending_start(thread);
    thread->waits.random = thread->waits.read_ns = thread->account->start_ns;
    atomic_signal_fence(memory_order_seq_cst);
    thread->waits.is_on = true;
}

static bool has_jumped_out(const struct thread *thread, uintptr_t position)
{
    const struct open_wait *open = &thread->waits.open;

    return open->row && thread->stack.low < open->position && open->position < position &&
           position < thread->stack.high;
}

void waits_tick(struct thread *thread, uintptr_t position)
{
    const struct open_wait *open = &thread->waits.open;

    if (!thread->waits.is_on || !track_enter(&thread->call_track))
        return;
    calls_take_over(thread);
    /* A mark would part a long call that is not marked from its sleep. */
    if (has_jumped_out(thread, position))
        calls_cut(thread);
    else if (!open->row || open->watch == WATCH_MARKED ||
             clock_now() < thread->waits.read_ns + HOT_SHORT_SPAN_NS)
        schedule_mark(thread);
    if (!open->row)
        schedule_keep_up(thread);
    track_leave(&thread->call_track);
}

/* On a crowded core the ticks can miss a thread for long. */
void waits_sample(struct thread *thread, uintptr_t position)
{
    if (has_jumped_out(thread, position))
        waits_tick(thread, position);
}

void waits_settle(struct thread *thread)
{
    if (!thread->waits.is_on || !track_enter(&thread->call_track)) {
        thread_update_account(thread, clock_now());
        return;
    }
    if (!thread->waits.open.row)
        calls_count_missed(thread);
    schedule_settle(thread);
    track_leave(&thread->call_track);
}

void waits_finish(struct thread *thread)
{
    if (thread->waits.is_on && track_enter(&thread->call_track)) {
        calls_take_over(thread);
        if (thread->waits.open.row)
            calls_cut(thread);
        track_leave(&thread->call_track);
    }
    waits_settle(thread);
    thread->waits.is_on = false;
    atomic_signal_fence(memory_order_seq_cst);
    lending_finish(thread);
    rows_free(&thread->waits);
    known_stacks_free(thread);
}
