/* Restartable sequences. Threads on one CPU add to a total in a slow one, so nearly every
 * preemption falls between its load and its store, and would lose additions without a restart. */
#include "check.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 3, LEAST_ABORTS = 12, MOST_ADDITIONS = 1000000 };

#define SIGNATURE "0x53053053"
#define DESCRIPTOR ".pushsection .data; .balign 32; 9: .quad 0, 1f, 2f - 1f, 3f; .popsection\n"
#ifdef __PIE__
#define ARM "lea 9b(%%rip), %%rax; mov %%rax, 8(%[area])\n"
#else
#define ARM "movq $9b, 8(%[area])\n"
#endif

static long total;
static _Atomic long aborts, additions;
static _Thread_local struct rseq own_area;

static struct rseq *register_area(void)
{
    if (__rseq_size)
        return (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
    CHECK_EQUAL(syscall(SYS_rseq, &own_area, sizeof own_area, 0, RSEQ_SIG), 0);
    return &own_area;
}

/* The only scalar single-precision addition follows the commit. */
static APART bool try_to_add(struct rseq *area)
{
    bool is_done;

    __asm__ volatile(DESCRIPTOR "mov $0, %[done]\n" ARM "1: mov %[total], %%rax; mov $50, %%ecx\n"
                                "4: pause; dec %%ecx; jnz 4b\n"
                                "inc %%rax; mov %%rax, %[total]\n"
                                "2: addss %%xmm0, %%xmm0; mov $1, %[done]; jmp 3f\n"
                                ".long " SIGNATURE "; 3:"
                     : [done] "=&r"(is_done), [total] "+m"(total)
                     : [area] "r"(area)
                     : "rax", "rcx", "xmm0", "cc");
    return is_done;
}

static _Thread_local long own_additions;

static void add_until_preempted(void)
{
    struct rseq *area = register_area();

    while (aborts < LEAST_ABORTS && own_additions < MOST_ADDITIONS) {
        if (try_to_add(area))
            own_additions++;
        else
            aborts += own_additions > 0;
    }
    additions += own_additions;
}

static void *add_counted(void *unused)
{
    struct exact_counts counts = counts_of(add_until_preempted);

    CHECK_EQUAL(counts.of[COUNT_FLOPS_SINGLE_SCALAR], own_additions);
    return unused;
}

static void *add_plainly(void *unused)
{
    add_until_preempted();
    return unused;
}

static void add_in_threads(void *(*routine)(void *))
{
    pthread_t threads[THREADS];
    cpu_set_t one = {0};

    CPU_SET(sched_getcpu(), &one);
    CHECK_EQUAL(sched_setaffinity(0, sizeof one, &one), 0);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, routine, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CHECK_EQUAL(total, additions);
    CHECK(aborts >= LEAST_ABORTS);
}

static void preempted(void)
{
    add_in_threads(add_counted);
}

static void plain(void)
{
    add_in_threads(add_plainly);
}

extern const char restart[];
static volatile greg_t interrupted_at;

static void note_place(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    interrupted_at = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

static APART void fault_inside(void)
{
    struct rseq *area = register_area();

    while (!interrupted_at)
        __asm__ volatile(DESCRIPTOR ARM "1: nop; mov 0, %%rax; addss %%xmm0, %%xmm0\n"
                                        "2: jmp 3f; .long " SIGNATURE
                                        "; 3: restart:" ::[area] "r"(area)
                         : "rax", "xmm0");
}

/* The handler finds the thread at the abort handler, and the rest never runs. */
static void signalled(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = note_place, .sa_flags = SA_SIGINFO},
              NULL);
    CHECK_EQUAL(counts_of(fault_inside).of[COUNT_FLOPS_SINGLE_SCALAR], 0);
    CHECK_EQUAL(interrupted_at, restart);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"preempted", preempted}, {"plain", plain}, {"signalled", signalled}};

    return run_case(cases, COUNT_OF(cases), argv[argc - 1]);
}
