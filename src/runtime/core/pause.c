#include "runtime/core/pause.h"

#include "runtime/core/clock.h"

/* An order is a rising even number, plus 1 for a pause. */
static _Atomic uint64_t latest_order, process_order;

bool pause_set(int tid, bool is_paused)
{
    uint64_t order = atomic_fetch_add(&latest_order, 2) + 2 + is_paused;

    if (!tid)
        process_order = order;
    if (!tid || !is_recording())
        return true;
    for (struct thread *thread = recording.image->threads; thread; thread = thread->next) {
        if (thread->is_live && thread->tid == tid) {
            thread->pause_order = order;
            return true;
        }
    }
    return false;
}

static bool is_paused(const struct thread *thread)
{
    uint64_t own = thread ? thread->pause_order : 0, common = process_order;

    return (own > common ? own : common) & 1;
}

static bool is_outside(const struct raw_window *window, uint64_t now_ns)
{
    uint64_t from_ns = recording.run->start_ns + window->delay_ns;

    return (window->delay_ns && now_ns < from_ns) ||
           (window->duration_ns && now_ns >= from_ns + window->duration_ns);
}

bool pause_hides_sample(const struct thread *thread, uint64_t now_ns)
{
    return is_paused(thread) || is_outside(&recording.run->sample_window, now_ns);
}

bool pause_hides_range(void)
{
    const struct raw_window *window = is_recording() ? &recording.run->range_window : NULL;

    return is_paused(recorded_thread()) ||
           (window && (window->delay_ns || window->duration_ns) && is_outside(window, clock_now()));
}
