/* Stacks that are hard to walk, and handlers on stacks of the program's own. */
#include "awkward.h"

#include <alloca.h>
#include <setjmp.h>
#include <sys/mman.h>

#define USE(memory) __asm__ volatile("" : : "r"(memory) : "memory")

CASE(plain)
{
    work();
    KEEP_FRAME();
}

CASE(huge_frame)
{
    char space[3 << 20];

    work();
    USE(space);
}

CASE(variable_frame)
{
    _Alignas(256) char aligned[256];
    char *space = alloca(10000 * strlen(arguments[1]));

    work();
    USE(space);
    USE(aligned);
}

NAMED static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        work();
    KEEP_FRAME();
}

CASE(very_deep)
{
    descend(100000);
}

NAMED static void first_leaf(void)
{
    work();
    KEEP_FRAME();
}

NAMED static void second_leaf(void)
{
    work();
    KEEP_FRAME();
}

NAMED static void third_leaf(void)
{
    work();
    KEEP_FRAME();
}

static void two_leaves(void)
{
    first_leaf();
    second_leaf();
}

NAMED static void descend_to(void (*leaf)(void), int depth)
{
    if (depth)
        descend_to(leaf, depth - 1);
    else
        leaf();
    KEEP_FRAME();
}

NAMED static void other_root(void)
{
    descend_to(third_leaf, 100000);
    KEEP_FRAME();
}

CASE(very_deep_phases)
{
    descend_to(two_leaves, 100000);
    other_root();
}

NAMED static void descend_to_both_modes(int depth)
{
    if (depth)
        descend_to_both_modes(depth - 1);
    for (int round = 0; !depth && round < 8; round++) {
        read_zeros(5 * MS);
        work();
    }
    KEEP_FRAME();
}

CASE(deep_in_both_modes)
{
    descend_to_both_modes((int)strtol(arguments[2], NULL, 10));
}

CASE(generated)
{
    static const unsigned char count_down[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
    void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void (*run)(long);

    memcpy(code, count_down, sizeof count_down);
    CHECK(mprotect(code, 4096, PROT_READ | PROT_EXEC) == 0);
    memcpy(&run, &code, sizeof run);
    for (int64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 80 * MS;
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        run(1000000);
}

NAMED static void handler(int number)
{
    (void)number;
    work();
    KEEP_FRAME();
}

static void handle(int number, void (*function)(int), int flags, bool masks_all)
{
    struct sigaction action = {.sa_handler = function, .sa_flags = flags}, seen;

    if (masks_all)
        sigfillset(&action.sa_mask);
    CHECK(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &seen) == 0);
    CHECK(sigismember(&seen.sa_mask, SIGURG) == masks_all);
}

CASE(in_handler)
{
    handle(SIGUSR1, handler, 0, false);
    CHECK(raise(SIGUSR1) == 0);
}

CASE(in_masked_handler)
{
    handle(SIGUSR1, handler, 0, true);
    CHECK(raise(SIGUSR1) == 0);
}

/* Its size is the second argument, and a guard page lies below it. */
static void set_alternate_stack(void)
{
    size_t size = strtoul(arguments[2], NULL, 10);
    char *memory = mmap(NULL, size + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = memory + 4096, .ss_size = size}, seen;

    CHECK(mprotect(stack.ss_sp, size, PROT_READ | PROT_WRITE) == 0);
    CHECK(sigaltstack(&stack, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack.ss_sp && seen.ss_size == size);
}

CASE(beside_alternate_stack)
{
    set_alternate_stack();
    work();
    KEEP_FRAME();
}

CASE(on_alternate_stack)
{
    set_alternate_stack();
    handle(SIGUSR1, handler, SA_ONSTACK, false);
    CHECK(raise(SIGUSR1) == 0);
}

static sigjmp_buf rescue;

static void on_overflow(int number)
{
    siglongjmp(rescue, number);
}

CASE(overflow)
{
    set_alternate_stack();
    handle(SIGSEGV, on_overflow, SA_ONSTACK, true);
    if (!sigsetjmp(rescue, 1))
        descend(-1);
    work();
    KEEP_FRAME();
}
