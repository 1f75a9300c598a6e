/* Signal handlers that other threads install, and signals that arrive together. */
#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ADDITIONS = 100 };

static atomic_int stage;
static pthread_t counted;

static void add(int number)
{
    (void)number;
    __asm__ volatile(".rept %c0; addsd %%xmm0, %%xmm0; .endr" ::"i"(ADDITIONS) : "xmm0");
    stage++;
}

static void await(int wanted)
{
    while (stage < wanted)
        sched_yield();
}

static void *install_and_send(void *is_raw)
{
    struct {
        void *handler;
        unsigned long flags, restorer, mask;
    } action;

    await(1);
    if (is_raw) {
        syscall(SYS_rt_sigaction, SIGUSR2, NULL, &action, sizeof action.mask);
        action.handler = (void *)add;
        syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof action.mask);
        usleep(20000);
    } else {
        signal(SIGUSR1, add);
    }
    pthread_kill(counted, SIGUSR1);
    return NULL;
}

static void wait_for_handler(void)
{
    stage = 1;
    await(2);
}

static void start_sender(bool is_raw)
{
    pthread_t thread;

    counted = pthread_self();
    signal(SIGUSR2, SIG_IGN); /* to borrow its restorer */
    CHECK_EQUAL(pthread_create(&thread, NULL, install_and_send, (void *)is_raw), 0);
}

static void late_handler(void)
{
    start_sender(false);
    CHECK_EQUAL(counts_of(wait_for_handler).of[COUNT_FLOPS_DOUBLE_SCALAR], ADDITIONS);
}

static void raw_handler(void)
{
    start_sender(true);
    CHECK_EQUAL(trouble_of(wait_for_handler), EXACT_ESCAPED);
}

/* Native code is told of its own handlers, before a count and after. */
static void own_action(void)
{
    struct sigaction told;

    signal(SIGUSR1, add);
    instructions_of(nothing);
    sigaction(SIGUSR1, NULL, &told);
    CHECK(told.sa_handler == add && !sigismember(&told.sa_mask, SIGINT));
    CHECK(signal(SIGUSR2, add) == SIG_DFL && signal(SIGUSR2, SIG_DFL) == add);
}

static const int numbers[] = {SIGHUP, SIGUSR1, SIGUSR2, SIGALRM};
static char order[64];

static void note_arrival(int number, siginfo_t *info, void *context)
{
    const ucontext_t *interrupted = context;
    size_t length = strlen(order);
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    CHECK_EQUAL(info->si_signo, number);
    order[length++] = (char)('a' + number);
    order[length++] = interrupted->uc_mcontext.gregs[REG_RIP] == (greg_t)note_arrival ? '^' : '.';
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        order[length++] = sigismember(&mask, numbers[i]) ? '1' : '0';
    add(number);
}

static void release_together(void)
{
    sigset_t set;

    memset(order, 0, sizeof order);
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&set, numbers[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        raise(numbers[i]);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

/* The kernel piles up their frames, and the last one's handler runs first. */
static void piled_up(void)
{
    const struct sigaction action = {.sa_sigaction = note_arrival, .sa_flags = SA_SIGINFO};
    char native[sizeof order];

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    release_together();
    strcpy(native, order);
    CHECK_EQUAL(counts_of(release_together).of[COUNT_FLOPS_DOUBLE_SCALAR],
                COUNT_OF(numbers) * ADDITIONS);
    /* With LATE, the first round had thunks in the way too. */
    CHECK(getenv("LATE") || strcmp(order, native) == 0);
}

static APART void trap(void)
{
    __asm__ volatile("int3; addsd %%xmm0, %%xmm0" ::: "xmm0");
}

static void own_trap(void)
{
    signal(SIGTRAP, add);
    CHECK_EQUAL(counts_of(trap).of[COUNT_FLOPS_DOUBLE_SCALAR], ADDITIONS + 1);
}

static APART void step_through_nops(void)
{
    __asm__ volatile("sub $128, %%rsp; pushfq; orq $0x100, (%%rsp); popfq; .rept 20; nop; .endr\n"
                     "pushfq; andq $~0x100, (%%rsp); popfq; add $128, %%rsp" ::
                         : "cc");
}

static void own_steps(void)
{
    signal(SIGTRAP, add);
    step_through_nops();
    int native = atomic_exchange(&stage, 0);
    CHECK_EQUAL(trouble_of(step_through_nops), EXACT_BAD_CODE);
    CHECK(stage == native || stage == native + 1);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"late-handler", late_handler}, {"raw-handler", raw_handler}, {"own-action", own_action},
        {"piled-up", piled_up},         {"own-trap", own_trap},       {"own-steps", own_steps}};

    return run_case(cases, COUNT_OF(cases), argv[argc - 1]);
}
