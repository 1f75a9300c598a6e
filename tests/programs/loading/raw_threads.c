/* Starts two threads with an inline clone, with no thread-local storage at all, and a third that
 * sleeps. Right: the sleep is not interrupted; first_raw and second_raw are sampled for all but the
 * start of their 300 ms, while main_work burns 100 ms. */
#define _GNU_SOURCE
#include "../burn.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>

static inline __attribute__((always_inline)) long call(long number, long a, long b, long c)
{
    register long d __asm__("r10") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(d)
                     : "rcx", "r11", "memory");
    return number;
}

#define RAW_BURN()                                                         \
    for (struct timespec used = {0}; used.tv_nsec < 300 * MS;              \
         call(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, (long)&used, 0)) \
    SPIN(150000)

static long sleep_result = -1;

NAMED static void first_raw(void)
{
    RAW_BURN();
}

NAMED static void second_raw(void)
{
    RAW_BURN();
}

static void sleeper(void)
{
    sleep_result = call(SYS_nanosleep, (long)&(struct timespec){0, 300 * MS}, 0, 0);
}

static struct task {
    _Alignas(16) char stack[16384];
    volatile int is_alive;
} tasks[3];

static void start(struct task *task, void (*function)(void))
{
    register volatile int *cleared __asm__("r10") = &task->is_alive;
    register long storage __asm__("r8") = 0;
    long result = SYS_clone;

    task->is_alive = 1;
    __asm__ volatile("syscall; test %%rax, %%rax; jnz 1f; call *%%rbx;"
                     "mov $60, %%eax; xor %%edi, %%edi; syscall; 1:"
                     : "+a"(result)
                     : "D"(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                           CLONE_SETTLS | CLONE_CHILD_CLEARTID),
                       "S"(task->stack + sizeof task->stack), "r"(cleared), "r"(storage),
                       "b"(function)
                     : "rcx", "r11", "memory");
}

NAMED static void main_work(void)
{
    BURN(100 * MS);
}

int main(void)
{
    start(&tasks[0], first_raw);
    start(&tasks[1], second_raw);
    start(&tasks[2], sleeper);
    main_work();
    for (int i = 0; i < 3; i++)
        while (tasks[i].is_alive)
            call(SYS_futex, (long)&tasks[i].is_alive, FUTEX_WAIT, 1);
    CHECK(sleep_result == 0);
}
