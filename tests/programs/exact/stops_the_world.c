/* Does what LeakSanitizer does at exit, many times: a process that shares the memory stops all
 * threads by ptrace, maps memory, and lets them go. The threads are busy mapping memory too. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 40, PAGE = 4096 };

static _Atomic pid_t threads[THREADS];
static _Alignas(16) char tracer_stack[1 << 16];

static void map_a_page(void)
{
    munmap(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), PAGE);
}

static void *keep_mapping(void *id)
{
    *(_Atomic pid_t *)id = gettid();
    for (;;)
        map_a_page();
    return NULL;
}

static int stop(pid_t thread, int round)
{
    long failed =
        round % 2 ? ptrace(PTRACE_ATTACH, thread, 0, 0)
                  : ptrace(PTRACE_SEIZE, thread, 0, 0) || ptrace(PTRACE_INTERRUPT, thread, 0, 0);
    int status;

    while (!failed && waitpid(thread, &status, __WALL) == thread) {
        if (WSTOPSIG(status) == SIGSTOP || status >> 16 == PTRACE_EVENT_STOP)
            return 0;
        failed = ptrace(PTRACE_CONT, thread, 0, WSTOPSIG(status));
        if (round % 2 == 0) /* any stop answers an interrupt */
            failed = failed || ptrace(PTRACE_INTERRUPT, thread, 0, 0);
    }
    return -1;
}

static int trace(void *unused)
{
    (void)unused;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < THREADS; i++) {
            if (stop(threads[i], round) != 0)
                return 1;
            map_a_page();
        }
        for (int i = 0; i < THREADS; i++)
            ptrace(PTRACE_DETACH, threads[i], 0, 0);
        usleep(200);
    }
    return 0;
}

int main(void)
{
    int status;

    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&(pthread_t){0}, NULL, keep_mapping, &threads[i]);
        while (!threads[i])
            usleep(100);
    }
    pid_t tracer = clone(trace, tracer_stack + sizeof tracer_stack, CLONE_VM, NULL);
    if (waitpid(tracer, &status, __WALL) != tracer || status != 0)
        return EXIT_FAILURE;
    puts("stopped and let go");
    return EXIT_SUCCESS;
}
