/* Does a known number of FLOPs in each of its threads and children. The first argument says how. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static char *self;
static volatile sig_atomic_t signals;

/* 3 * turns + 2 instructions, of which `turns` are FLOPs. */
__attribute__((naked, noinline)) static void add(long turns __attribute__((unused)))
{
    __asm__("xorps %xmm0, %xmm0; 1: addsd %xmm0, %xmm0; dec %rdi; jnz 1b; ret");
}

__attribute__((naked, noinline)) static void fill(void *to __attribute__((unused)),
                                                  long size __attribute__((unused)))
{
    __asm__("mov %rsi, %rcx; rep stosb; ret");
}

/* This load faults unless the base of %gs is 0 again, as in a bare run. */
__attribute__((naked, noinline)) static void read_gs(void)
{
    __asm__("xor %eax, %eax; mov %gs:(%rsp), %rdx; ret");
}

static void *add_in_thread(void *turns)
{
    add((long)turns);
    return NULL;
}

static void alone(void)
{
    static char buffer[777];

    add(1000);
    fill(buffer, sizeof buffer);
    printf("%s %g\n", getenv("HOME") ? "home" : "away", 1.5);
}

static void threads(void)
{
    for (long i = 1; i <= 2000; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, add_in_thread, (void *)i);
        pthread_join(thread, NULL);
    }
}

/* Each power of ten is done by another kind of child. */
static void family(void)
{
    char *arguments[] = {self, "1000", NULL};
    pid_t child;

    add(1);
    if (fork() == 0) {
        add(10);
        if (fork() == 0) {
            add(100);
            exit(0);
        }
        wait(NULL);
        execv(self, arguments);
    }
    wait(NULL);
    if (vfork() == 0) {
        add(10000);
        execl(self, self, "100000", NULL);
        _exit(1);
    }
    wait(NULL);
    posix_spawn(&child, self, NULL, NULL, (char *[]){self, "1000000", NULL}, environ);
    wait(NULL);
    execl("/dev/null", "null", NULL);
    add(10000000);
}

static void on_alarm(int number)
{
    signals += number == SIGALRM;
}

static void interrupted(void)
{
    long calls = 0;

    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (; signals < 50; calls++)
        add(1000);
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", calls);
}

/* Two routines at one address in turn: an addsd and an addps. */
static void generated(void)
{
    static const unsigned char routines[][5] = {{0xf2, 0x0f, 0x58, 0xc0, 0xc3},
                                                {0x0f, 0x58, 0xc0, 0x90, 0xc3}};
    void *page =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (int i = 0; i < 2; i++) {
        memcpy(page, routines[i], sizeof routines[i]);
        for (int k = 0; k < 10; k++)
            ((void (*)(void))page)();
    }
}

static void killed(void)
{
    add(5);
    execl("/dev/null", "null", NULL);
    add(50);
    pid_t victim = getpid();
    if (fork() == 0)
        _exit(kill(victim, SIGKILL));
    pause();
}

static void uses_gs(void)
{
    add(5);
    read_gs();
    add(50);
}

static void cloned(void)
{
    if (syscall(SYS_fork) == 0) {
        add(50);
        _exit(0);
    }
    wait(NULL);
    add(5);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"alone", alone},
                 {"threads", threads},
                 {"family", family},
                 {"killed", killed},
                 {"interrupted", interrupted},
                 {"generated", generated},
                 {"uses_gs", uses_gs},
                 {"cloned", cloned}};

    if (count != 2)
        return 2;
    self = arguments[0];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(arguments[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    add(atol(arguments[1]));
    return 0;
}
