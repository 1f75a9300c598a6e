/* Signals that interrupt translated code. */
#include "check.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

long shapes(long rounds, long has_avx512);
void count_signal(int number);
extern volatile long signals;

static long hash, signals_inside;
static sigjmp_buf back;

static void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
    sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, NULL);
}

static void mask_alarm(int how)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    sigprocmask(how, &set, NULL);
}

static void start_storm(void)
{
    const struct timeval period = {.tv_usec = 29};

    mask_alarm(SIG_BLOCK);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void run_shapes(void)
{
    signals = 0;
    mask_alarm(SIG_UNBLOCK);
    hash = shapes(30000, __builtin_cpu_supports("avx512f"));
    mask_alarm(SIG_BLOCK);
}

/* Calls into sonde, which calls libc, and a system call that the translator makes itself. */
static void run_translator(void)
{
    signals = 0;
    mask_alarm(SIG_UNBLOCK);
    for (int i = 0; i < 20000; i++) {
        exact_start();
        munmap(NULL, 0);
        exact_stop();
    }
    mask_alarm(SIG_BLOCK);
}

static void check_storm(void (*work)(void))
{
    signal(SIGALRM, count_signal);
    work();
    long native_hash = hash;
    struct exact_counts calm = counts_of(work);
    raise(SIGALRM);
    struct exact_counts one = counts_of(work);
    CHECK_EQUAL(one.of[COUNT_INSTRUCTIONS], calm.of[COUNT_INSTRUCTIONS] + 4);
    start_storm();
    while (signals_inside < 5000) {
        struct exact_counts stormy = counts_of(work);
        CHECK_EQUAL(hash, native_hash);
        for (int kind = 0; kind < COUNT_KINDS; kind++)
            CHECK_EQUAL(stormy.of[kind], calm.of[kind] + signals * (one.of[kind] - calm.of[kind]));
        signals_inside += signals;
    }
}

static void storm(void)
{
    check_storm(run_shapes);
}

static void storm_in_translator(void)
{
    check_storm(run_translator);
}

static double additions;

static void leave_loop(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
    siglongjmp(back, 1);
}

static void note_sum_and_leave(int number, siginfo_t *info, void *context)
{
    const ucontext_t *interrupted = context;
    double sum;

    memcpy(&sum, &interrupted->uc_mcontext.fpregs->_xmm[9], sizeof sum);
    signals += (long)sum;
    leave_loop(number, info, context);
}

static void add_until_interrupted(void)
{
    if (sigsetjmp(back, 1))
        return;
    __asm__ volatile("pxor %%xmm9, %%xmm9" ::: "xmm9");
    mask_alarm(SIG_UNBLOCK);
    __asm__ volatile("movsd %0, %%xmm8; xor %%eax, %%eax\n"
                     "1: addsd %%xmm8, %%xmm9; nop; addsd %%xmm8, %%xmm9; jz 1b"
                     :
                     : "m"(additions)
                     : "rax", "xmm8", "xmm9");
}

static void jump_out(void)
{
    additions = 1;
    handle(SIGALRM, note_sum_and_leave);
    start_storm();
    for (int i = 0; i < 2000; i++) {
        signals = 0;
        struct exact_counts counts = counts_of(add_until_interrupted);
        CHECK_EQUAL(counts.of[COUNT_FLOPS_DOUBLE_SCALAR], signals);
        signals_inside += signals;
    }
    CHECK(signals_inside > 0);
}

extern const char faulting[], mended[];
static greg_t fault_pc;
static long loaded;

static void mend(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    (void)number;
    (void)info;
    fault_pc = registers[REG_RIP];
    registers[REG_RAX] = registers[REG_RCX] + 1;
    registers[REG_RIP] = (greg_t)mended;
}

static APART void fault(void)
{
    __asm__ volatile("mov $41, %%ecx; addsd %%xmm0, %%xmm0\n"
                     "faulting: mov 0, %%rax; addsd %%xmm0, %%xmm0\n"
                     "mended: addsd %%xmm0, %%xmm0"
                     : "=a"(loaded)
                     :
                     : "rcx", "xmm0");
}

static void edit_context(void)
{
    instructions_of(nothing); /* the handler then comes just after a start */
    handle(SIGSEGV, mend);
    CHECK_EQUAL(counts_of(fault).of[COUNT_FLOPS_DOUBLE_SCALAR], 2);
    CHECK_EQUAL(fault_pc, faulting);
    CHECK_EQUAL(loaded, 42);
}

static void skip_load(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += 3;
}

static APART void load_or_keep(void)
{
    __asm__ volatile("jmp 1f; 1: mov (%%rdx), %%rax; jmp 2f; 2:" : "=a"(loaded) : "a"(7), "d"(0L));
}

static void skipped_load(void)
{
    handle(SIGSEGV, skip_load);
    instructions_of(load_or_keep);
    CHECK_EQUAL(loaded, 7);
}

static sigset_t mask_in_handler;

static void note_mask(int number)
{
    (void)number;
    sigprocmask(SIG_BLOCK, NULL, &mask_in_handler);
}

static void suspend(void)
{
    struct sigaction action = {.sa_handler = note_mask}, told;
    sigset_t before, during;

    sigaddset(&action.sa_mask, SIGHUP);
    sigaction(SIGALRM, &action, NULL);
    sigemptyset(&before);
    sigaddset(&before, SIGUSR1);
    sigaddset(&before, SIGALRM);
    sigprocmask(SIG_SETMASK, &before, NULL);
    raise(SIGALRM);
    sigemptyset(&during);
    sigaddset(&during, SIGUSR2);
    sigsuspend(&during);
    CHECK(sigismember(&mask_in_handler, SIGUSR2) && !sigismember(&mask_in_handler, SIGUSR1));
    CHECK(sigismember(&mask_in_handler, SIGHUP) && sigismember(&mask_in_handler, SIGALRM));
    sigaction(SIGALRM, NULL, &told);
    CHECK(told.sa_handler == note_mask && !sigismember(&told.sa_mask, SIGINT));
}

static void masks(void)
{
    suspend();
    instructions_of(suspend);
}

static void (*bad_target)(void);

static void call_bad_target(void)
{
    if (!sigsetjmp(back, 1)) {
        bad_target();
        CHECK(!"a fault");
    }
}

static void bad_jumps(void)
{
    static const unsigned char constant[] = {0xc3};
    unsigned char on_stack[] = {0xc3};
    const void *targets[] = {NULL, constant, on_stack};

    handle(SIGSEGV, leave_loop);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        bad_target = (void (*)(void))targets[i];
        CHECK_EQUAL(trouble_of(call_bad_target), EXACT_BAD_CODE);
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"storm", storm},
                                             {"storm-in-translator", storm_in_translator},
                                             {"jump-out", jump_out},
                                             {"edit-context", edit_context},
                                             {"masks", masks},
                                             {"bad-jumps", bad_jumps},
                                             {"skipped-load", skipped_load}};

    return run_case(cases, COUNT_OF(cases), argv[argc - 1]);
}
