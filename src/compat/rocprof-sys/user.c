#include "common/base/syscall.h"
#include "compat/rocprof-sys/pushes.h"
#include "runtime/core/pause.h"

#pragma GCC visibility push(default)
#include <rocprofiler-systems/user.h>
#pragma GCC visibility pop

static int switch_trace(int tid, bool is_on)
{
    return pause_set(tid, !is_on) ? ROCPROFSYS_USER_SUCCESS : ROCPROFSYS_USER_ERROR_NO_BINDING;
}

int rocprofsys_user_start_trace(void)
{
    return switch_trace(0, true);
}

int rocprofsys_user_stop_trace(void)
{
    return switch_trace(0, false);
}

int rocprofsys_user_start_thread_trace(void)
{
    return switch_trace((int)SYSCALL(gettid), true);
}

int rocprofsys_user_stop_thread_trace(void)
{
    return switch_trace((int)SYSCALL(gettid), false);
}

int rocprofsys_user_push_region(const char *name)
{
    if (!name || !*name)
        return ROCPROFSYS_USER_ERROR_BAD_VALUE;
    return pushes_push(name) < 0 ? ROCPROFSYS_USER_ERROR_INTERNAL : ROCPROFSYS_USER_SUCCESS;
}

int rocprofsys_user_pop_region(const char *name)
{
    return name && pushes_pop(name) >= 0 ? ROCPROFSYS_USER_SUCCESS
                                         : ROCPROFSYS_USER_ERROR_BAD_VALUE;
}

int rocprofsys_user_progress(const char *name)
{
    if (!name || !*name)
        return ROCPROFSYS_USER_ERROR_BAD_VALUE;
    mark_unless_paused(name);
    return ROCPROFSYS_USER_SUCCESS;
}

#define WITHOUT_ANNOTATIONS(annotated, plain)                                           \
    int annotated(const char *name, rocprofsys_annotation_t *annotations, size_t count) \
    {                                                                                   \
        (void)annotations;                                                              \
        (void)count;                                                                    \
        return plain(name);                                                             \
    }

WITHOUT_ANNOTATIONS(rocprofsys_user_push_annotated_region, rocprofsys_user_push_region)
WITHOUT_ANNOTATIONS(rocprofsys_user_pop_annotated_region, rocprofsys_user_pop_region)
WITHOUT_ANNOTATIONS(rocprofsys_user_annotated_progress, rocprofsys_user_progress)

const char *rocprofsys_user_error_string(int error)
{
    static const char *const texts[ROCPROFSYS_USER_ERROR_LAST] = {
        [ROCPROFSYS_USER_SUCCESS] = "Success",
        [ROCPROFSYS_USER_ERROR_NO_BINDING] = "The thread is not being recorded",
        [ROCPROFSYS_USER_ERROR_BAD_VALUE] = "The name is empty, or no open region has it",
        [ROCPROFSYS_USER_ERROR_INVALID_CATEGORY] = "There is no such category",
        [ROCPROFSYS_USER_ERROR_INTERNAL] = "Out of memory",
    };

    return error >= 0 && error < ROCPROFSYS_USER_ERROR_LAST ? texts[error] : "Unknown error";
}
