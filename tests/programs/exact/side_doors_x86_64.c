/* Does 1000 FLOPs in a thread or child that pthread_create and fork do not start, or in a handler
 * after libc has been made writable. */
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096 };

static volatile int is_done;

static void work(void)
{
    __asm__ volatile(".rept 1000; addsd %%xmm0, %%xmm0; .endr" ::: "xmm0");
    is_done = 1;
}

static void on_timer(union sigval unused)
{
    (void)unused;
    work();
}

static void on_signal(int number)
{
    (void)number;
    work();
}

static void by_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    timer_t timer;

    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL);
}

static void by_raw_thread(void)
{
    static _Alignas(16) char stack[1 << 16];
    long call = SYS_clone;

    __asm__ volatile("syscall; test %%rax, %%rax; jnz 1f; call *%%rbx\n"
                     "mov %3, %%eax; syscall; 1:"
                     : "+a"(call)
                     : "D"(CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD),
                       "S"(stack + sizeof stack), "i"(SYS_exit), "b"(work)
                     : "rcx", "r11", "memory");
}

static void by_handler_in_writable_libc(void)
{
    extern int __sigaction(); /* NOLINT: glibc's own, past any wrapper */

    mprotect((void *)((uintptr_t)__sigaction / PAGE * PAGE), 2 * PAGE,
             PROT_READ | PROT_WRITE | PROT_EXEC);
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
}

int main(int count, char **words)
{
    const char *way = words[count - 1];

    if (strcmp(way, "timer") == 0) {
        by_timer();
    } else if (strcmp(way, "raw-thread") == 0) {
        by_raw_thread();
    } else if (strcmp(way, "writable-libc") == 0) {
        by_handler_in_writable_libc();
        /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
    } else if ((strcmp(way, "vfork") == 0 ? vfork() : syscall(SYS_fork)) == 0) {
        work(); /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(0);
    } else {
        is_done = wait(NULL) > 0;
    }
    while (!is_done)
        usleep(1000);
    return 0;
}
