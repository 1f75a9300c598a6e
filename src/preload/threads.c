/* Brings every new thread into the recording. */
#include "preload/threads.h"

#include "preload/next.h"
#include "runtime/lifecycle/process.h"
#include "runtime/lifecycle/thread.h"
#include "runtime/waits/waits.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <threads.h>

NEXT(pthread_create);
NEXT(thrd_create);
NEXT(clone);

typedef void any_routine(void);

/* These end in a jump, so the thread's stacks are as they would be without sonde. */
static void *enter_pthread(void *block)
{
    struct thread *thread = block;

    thread_begin(thread);
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int enter_c11_thread(void *block)
{
    struct thread *thread = block;

    thread_begin(thread);
    return ((thrd_start_t)thread->routine)(thread->argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    pthread_attr_t usual;
    size_t size = 0;

    if (attributes) {
        pthread_attr_getstacksize(attributes, &size);
    } else if (pthread_attr_init(&usual) == 0) {
        pthread_attr_getstacksize(&usual, &size);
        pthread_attr_destroy(&usual);
    }
    return size;
}

int threads_create(__typeof__(pthread_create) *create, pthread_t *id,
                   const pthread_attr_t *attributes, void *(*routine)(void *), void *argument)
{
    struct thread *thread = thread_prepare((any_routine *)routine, argument);

    if (!thread)
        return create(id, attributes, routine, argument);
    thread->stack_size = stack_size_of(attributes);
    int error = create(id, attributes, enter_pthread, thread);
    if (error)
        thread_give_back(thread);
    return error;
}

INTERPOSED int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                              void *(*routine)(void *), void *argument)
{
    return threads_create(REAL(pthread_create), id, attributes, routine, argument);
}

INTERPOSED int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct thread *thread = thread_prepare((any_routine *)routine, argument);

    if (!thread)
        return REAL(thrd_create)(id, routine, argument);
    thread->stack_size = stack_size_of(NULL);
    int result = REAL(thrd_create)(id, enter_c11_thread, thread);
    if (result != thrd_success)
        thread_give_back(thread);
    return result;
}

static int enter_bare_thread(void *block)
{
    struct thread *thread = block;

    thread_begin(thread);
    int status = ((int (*)(void *))thread->routine)(thread->argument);
    thread_end(thread);
    return status;
}

struct cloned_process {
    int (*routine)(void *);
    void *argument;
};

static int enter_process(void *start)
{
    struct cloned_process process = *(struct cloned_process *)start;

    recording_follow_fork();
    int status = process.routine(process.argument);
    recording_settle(RAW_ENDED_BY_EXIT);
    return status;
}

INTERPOSED int clone(int (*routine)(void *), void *stack, int flags, void *argument, ...)
{
    va_list rest;

    va_start(rest, argument);
    pid_t *parent_tid = va_arg(rest, pid_t *);
    void *tls = va_arg(rest, void *);
    pid_t *child_tid = va_arg(rest, pid_t *);
    va_end(rest);

    struct cloned_process process = {routine, argument};
    struct thread *thread = NULL;
    if (routine && (flags & CLONE_THREAD) &&
        (thread = thread_prepare((any_routine *)routine, argument))) {
        thread->is_bare = true;
        routine = enter_bare_thread;
        argument = thread;
    } else if (routine && !(flags & (CLONE_VM | CLONE_SETTLS | CLONE_FILES))) {
        routine = enter_process;
        argument = &process;
    }
    if ((flags & (CLONE_VM | CLONE_SETTLS)) == CLONE_VM)
        wait_expect_guest(!(flags & CLONE_VFORK));
    int result = REAL(clone)(routine, stack, flags, argument, parent_tid, tls, child_tid);
    if (result < 0 && thread)
        thread_give_back(thread);
    return result;
}
