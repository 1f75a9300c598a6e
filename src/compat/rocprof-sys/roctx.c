#include "common/base/syscall.h"
#include "compat/rocprof-sys/pushes.h"
#include "runtime/core/pause.h"
#include "runtime/trace/trace.h"

#include <limits.h>
#include <sys/prctl.h>

#pragma GCC visibility push(default)
#include <rocprofiler-sdk-roctx/roctx.h>
#pragma GCC visibility pop

/* In the id of a range that began during a pause. */
enum { HIDDEN = 1 };

static const char *name_of(const char *message)
{
    return message && *message ? message : "[unnamed]";
}

void roctxMarkA(const char *message)
{
    mark_unless_paused(name_of(message));
}

int roctxRangePushA(const char *message)
{
    return pushes_push(name_of(message));
}

int roctxRangePop(void)
{
    return pushes_pop(NULL);
}

roctx_range_id_t roctxRangeStartA(const char *message)
{
    static _Atomic uint64_t started;
    uint64_t id = 2 * ++started;

    if (pause_hides_range())
        return id | HIDDEN;
    trace_range_start(TRACE_USER, name_of(message), id);
    return id;
}

void roctxRangeStop(roctx_range_id_t id)
{
    if (id && !(id & HIDDEN))
        trace_range_stop(id);
}

int roctxProfilerPause(roctx_thread_id_t thread)
{
    return thread <= INT_MAX && pause_set((int)thread, true) ? 0 : -1;
}

int roctxProfilerResume(roctx_thread_id_t thread)
{
    return thread <= INT_MAX && pause_set((int)thread, false) ? 0 : -1;
}

int roctxGetThreadId(roctx_thread_id_t *thread)
{
    if (!thread)
        return -1;
    *thread = (roctx_thread_id_t)SYSCALL(gettid);
    return 0;
}

int roctxNameOsThread(const char *name)
{
    return name && SYSCALL(prctl, PR_SET_NAME, name) == 0 ? 0 : -1;
}
