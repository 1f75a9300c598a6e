#include "runtime/core/aside.h"

#include "common/base/syscall.h"
#include "runtime/core/aside_x86_64.h"
#include "runtime/core/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>

/* Those of any thread, which emulators insist on, but for the descriptors. */
enum { THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM };

struct task {
    aside_work *work;
    void *argument;
    long result;
};

/* Before Linux 5.9 a task cannot drop the program's table, and starts with a copy of it. */
static _Atomic bool must_copy_table;

static void work_on_empty_table(void *data)
{
    struct task *task = data;

    if (SYSCALL(close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0)
        task->result = task->work(task->argument);
    else
        must_copy_table = true;
}

static void work_on_copied_table(void *data)
{
    struct task *task = data;

    SYSCALL(close, 0); /* the table may be full */
    task->result = task->work(task->argument);
}

static long work_in_task(aside_work *work, void *argument)
{
    enum { NOT_RUN = -ECHILD };
    struct task task = {work, argument, NOT_RUN};
    long error = 0;

    if (!must_copy_table)
        error = clone_and_wait(THREAD_FLAGS | CLONE_FILES, work_on_empty_table, &task);
    if (must_copy_table && task.result == NOT_RUN)
        error = clone_and_wait(THREAD_FLAGS, work_on_copied_table, &task);
    return error ? error : task.result;
}

/* A thread that installs a seccomp filter sets the flag, and then waits for the count to fall. */
static long work_in_task_if_safe(aside_work *work, void *argument)
{
    if (!recording.image)
        return work_in_task(work, argument);
    recording.image->risky_calls++;
    long result = recording.run->is_clone_fatal ? -EPERM : work_in_task(work, argument);
    recording.image->risky_calls--;
    if (is_recording())
        recording.image->stream.header->asides++;
    return result;
}

/* The folder has two links more than threads. */
uint64_t kernel_thread_count(void)
{
    struct stat status = {0};

    SYSCALL(newfstatat, AT_FDCWD, "/proc/self/task", &status, 0);
    return status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

static bool is_only_thread(void)
{
    uint64_t count = kernel_thread_count();

    return count ? count == 1 : __libc_single_threaded;
}

static long run(aside_work *work, void *argument, bool is_known_alone)
{
    unsigned long all = ~0UL, mask = 0;
    long result = -EMFILE;

    SYSCALL(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    if (is_known_alone || is_only_thread())
        result = work(argument);
    if (result == -EMFILE)
        result = work_in_task_if_safe(work, argument);
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    return result;
}

long run_aside(aside_work *work, void *argument)
{
    return run(work, argument, false);
}

long run_alone(aside_work *work, void *argument)
{
    return run(work, argument, true);
}
