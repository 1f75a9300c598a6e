#include "runtime/core/thread.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"

#include <sys/prctl.h>

_Thread_local struct thread *thread_current;

void thread_update_account(struct thread *thread, uint64_t now_ns)
{
    uint64_t cpu_ns = clock_read(thread_clock(0, CPU_CLOCK_EXACT));

    thread->account->seen_ns = now_ns;
    if (cpu_ns > thread->cpu_base_ns)
        thread->account->cpu_ns = cpu_ns - thread->cpu_base_ns;
}

void thread_update_name(struct thread *thread)
{
    SYSCALL(prctl, PR_GET_NAME, thread->account->name);
}

static void record_spawn(struct thread *creator, const struct thread *child)
{
    struct track *track = &creator->call_track;
    raw_frame routine = unwind_frame_at((uintptr_t)child->routine);

    if (!track_define_object(routine) || !track_enter(track))
        return;
    size_t depth = unwind_caller(creator->stack, track->frames);
    struct raw_spawn *spawn = track_append(track, RAW_SPAWN, sizeof *spawn, depth);
    if (spawn) {
        spawn->thread = child->number;
        spawn->routine = routine;
        lane_commit(&track->lane);
    }
    track_leave(track);
}

struct thread *thread_prepare(void (*routine)(void), void *argument)
{
    struct thread *creator = recorded_thread();
    struct thread *thread = is_recording() && !recording.run->finished ? thread_take() : NULL;

    if (!thread)
        return NULL;
    thread->routine = routine;
    thread->argument = argument;
    if (creator)
        record_spawn(creator, thread);
    thread->created_ns = clock_now();
    return thread;
}
