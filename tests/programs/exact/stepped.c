/* Compares the translator's counts with those of single steps, taken with the trap flag. */
#include "check.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

long shapes(long rounds, long has_avx512);

static struct steps {
    long instructions, conditional, taken;
} steps;
static volatile double sink;

static int conditional_size(const unsigned char *code)
{
    if ((code[0] & 0xf0) == 0x70 || (code[0] & 0xfc) == 0xe0)
        return 2;
    return code[0] == 0x0f && (code[1] & 0xf0) == 0x80 ? 6 : 0;
}

/* A repeated string instruction traps at each step, and a system call does not trap. */
static void on_step(int number, siginfo_t *info, void *context)
{
    static const unsigned char *last;
    const unsigned char *pc = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    int size = last ? conditional_size(last) : 0;

    (void)number;
    (void)info;
    steps.instructions += (pc != last) + (pc[0] == 0x0f && pc[1] == 0x05);
    steps.conditional += size != 0;
    steps.taken += size && pc != last + size;
    last = pc;
}

static APART struct steps step_through(void (*work)(void))
{
    steps = (struct steps){0};
    __asm__ volatile("pushfq; orq $0x100, (%%rsp); popfq" ::: "memory");
    work();
    __asm__ volatile("pushfq; andq $~0x100, (%%rsp); popfq" ::: "memory");
    return steps;
}

static APART long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void recursion(void)
{
    sink = (double)fib(14);
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void sorting(void)
{
    _Alignas(4096) int numbers[100]; /* memcpy's path depends on where the stack is */

    for (int i = 0; i < 100; i++)
        numbers[i] = i * 7919 % 211;
    qsort(numbers, 100, sizeof *numbers, compare);
}

static void mathematics(void)
{
    for (int i = 1; i < 60; i++)
        sink = sin(i) + exp(i / 9.0) + pow(i, 1.3) + log(i);
}

static void text(void)
{
    _Alignas(4096) char line[700], copy[700];

    for (int i = 0; i < 3; i++) {
        snprintf(line, sizeof line, "%g %*d", i / 7.0, 300 * i, i);
        sink = strtod(memcpy(copy, line, strlen(line) + 1), NULL);
    }
}

static void jumps_and_calls(void)
{
    static sigjmp_buf back;
    static ucontext_t here, there;
    static char stack[16384];

    if (!sigsetjmp(back, 1))
        siglongjmp(back, 1);
    sink = getppid();
    signal(SIGUSR1, SIG_IGN);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    makecontext(&there, recursion, 0);
    swapcontext(&here, &there);
}

static void all_shapes(void)
{
    shapes(20, __builtin_cpu_supports("avx512f"));
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {{"recursion", recursion},     {"sorting", sorting},
                                             {"mathematics", mathematics}, {"text", text},
                                             {"jumps", jumps_and_calls},   {"shapes", all_shapes}};
    const struct test_case *chosen = cases;

    while (strcmp(chosen->name, argv[argc - 1]) != 0)
        chosen++;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    chosen->run();
    struct steps empty = step_through(nothing), stepped = step_through(chosen->run);
    CHECK(stepped.instructions > 1000);
    use_up_counters_if_asked();
    for (int round = 0; round < 2; round++) {
        struct exact_counts counts = counts_of(chosen->run);
        CHECK_EQUAL(counts.of[COUNT_INSTRUCTIONS], stepped.instructions - empty.instructions);
        CHECK_EQUAL(counts.of[COUNT_CONDITIONAL_BRANCHES], stepped.conditional);
        CHECK_EQUAL(counts.of[COUNT_TAKEN_BRANCHES], stepped.taken);
    }
    return puts("ok") < 0;
}
