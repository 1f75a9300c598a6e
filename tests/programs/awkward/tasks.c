/* Every way to start and end a thread, or to fork. */
#include "awkward.h"

#include <sched.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <threads.h>

static sem_t done;

static int work_and_post(void *unused)
{
    (void)unused;
    work();
    return sem_post(&done);
}

CASE(c11_thread)
{
    thrd_t thread;

    CHECK(thrd_create(&thread, work_and_post, NULL) == thrd_success);
    CHECK(thrd_join(thread, NULL) == thrd_success);
}

static _Alignas(16) char clone_stack[256 * 1024];

CASE(cloned_thread)
{
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;

    CHECK(clone(work_and_post, clone_stack + sizeof clone_stack, flags, NULL) > 0);
    CHECK(sem_wait(&done) == 0);
}

static void *burn_and_rest(void *unused)
{
    BURN(MS);
    CHECK(sem_post(&done) == 0);
    syscall(SYS_pause);
    return unused;
}

/* As Go exits. Most of the threads have met no sample. */
CASE(exits_behind_libc)
{
    enum { THREADS = 8 };
    pthread_t thread;

    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&thread, NULL, burn_and_rest, NULL) == 0 && sem_wait(&done) == 0);
    work();
    work();
    syscall(SYS_exit_group, 0);
}

CASE(cloned_process)
{
    await(clone(work_and_post, clone_stack + sizeof clone_stack, SIGCHLD, NULL));
}

static void notified(union sigval value)
{
    CHECK(value.sival_int == 42);
    work_and_post(NULL);
}

CASE(notification)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_int = 42};
    timer_t timer;

    event.sigev_notify_function = notified;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    CHECK(sem_wait(&done) == 0);
}

CASE(main_exits_first)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, work_in_thread, NULL) == 0);
    pthread_exit(NULL);
}

static void *spin_until_cancelled(void *result)
{
    work_and_post(NULL);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    SPIN(INT64_MAX);
    return result;
}

CASE(cancelled)
{
    pthread_t thread;
    void *result;

    CHECK(pthread_create(&thread, NULL, spin_until_cancelled, NULL) == 0 && sem_wait(&done) == 0);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED);
}

CASE(failed_create)
{
    pthread_attr_t vast;
    pthread_t thread;

    CHECK(pthread_attr_init(&vast) == 0 && pthread_attr_setstacksize(&vast, 1UL << 60) == 0);
    for (int i = 0; i < 100; i++)
        CHECK(pthread_create(&thread, &vast, work_in_thread, NULL) == EAGAIN);
    run_thread(work_in_thread);
}

/* A fork starts again when a signal comes, so one that outlasts a period might never end. */
CASE(slow_fork)
{
    for (int i = 0; i < 20000; i++)
        CHECK(mmap(NULL, 4096, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
              MAP_FAILED);
    work_in_child(fork());
}

CASE(fork_without_handlers)
{
    work_in_child(_Fork());
}

CASE(raw_fork)
{
    work_in_child((pid_t)syscall(SYS_fork));
}

static void *fork_and_start_thread(void *result)
{
    pid_t child = fork();

    if (child == 0)
        run_thread(work_in_thread);
    else
        await(child);
    return result;
}

CASE(fork_in_thread)
{
    run_thread(fork_and_start_thread);
}

CASE(daemonized)
{
    int ends[2];

    CHECK(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(daemon(0, 0) == 0);
        work_in_child(0);
    }
    await(child);
    CHECK(close(ends[1]) == 0 && read(ends[0], &(char){0}, 1) == 0);
}

CASE(nothing)
{
}

CASE(exec_after_raw_fork)
{
    pid_t child = (pid_t)syscall(SYS_fork);

    if (child == 0) {
        work();
        execl(arguments[0], arguments[0], "nothing", NULL);
    }
    await(child);
}

CASE(killed_children)
{
    for (int i = 0; i < 80; i++) {
        pid_t child = fork();
        if (child == 0) {
            BURN(MS);
            raise(SIGKILL);
        }
        CHECK(waitpid(child, NULL, 0) == child);
    }
}

CASE(reaped_orphan)
{
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    if (fork() == 0) {
        if (fork() == 0)
            work();
        _exit(0);
    }
    while (wait(NULL) > 0)
        continue;
}
