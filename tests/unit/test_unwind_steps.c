/* Unwinds at every instruction, by the trap flag, and compares with a model that only watches
 * calls go in and the stack pointer come back. */
#include "unwind/support.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRAP_FLAG = 0x100, MODEL_DEPTH = 256, STACK_BYTES = 1 << 16 };

struct tally {
    unsigned right;     /* the whole stack */
    unsigned cut_short; /* right as far as it goes, and says that it stops */
    unsigned jumped;    /* whole, but the first caller is where a jump is going */
    unsigned wrong;
};

static struct tally *tally; /* shared with children */
static struct stack_bounds stack;
static uintptr_t outermost[CUT_WATCHED_FRAMES];
static struct cut_stack cut = {.outermost = outermost};
static raw_frame frames[RAW_MAX_DEPTH], outer[RAW_MAX_DEPTH];
static size_t outer_count;
static void (*judge)(const ucontext_t *context, size_t count);
static volatile bool stepping;

static struct {
    uintptr_t slot[MODEL_DEPTH];
    raw_frame caller[MODEL_DEPTH];
    size_t depth;
    uintptr_t last_pc, last_sp;
} model;

static void follow_calls(uintptr_t pc, uintptr_t sp)
{
    uintptr_t top = *(uintptr_t *)sp;

    while (model.depth > 0 && model.slot[model.depth - 1] < sp)
        model.depth--;
    if (sp == model.last_sp - 8 && top - model.last_pc - 2 < 7 && pc != top) {
        model.slot[model.depth] = sp;
        model.caller[model.depth++] = unwind_frame_at(top - 1);
    }
    model.last_pc = pc;
    model.last_sp = sp;
}

static void count_wrong(void)
{
    const struct code_object *object = unwind_object(raw_frame_object(frames[0]));

    if (tally->wrong++ < 10)
        fprintf(stderr, "wrong at %s+%#lx\n", object ? object->path : "",
                raw_frame_address(frames[0]));
}

static void judge_by_model(const ucontext_t *context, size_t count)
{
    uintptr_t pc = context->uc_mcontext.gregs[REG_RIP];
    raw_frame expected[2 * MODEL_DEPTH] = {unwind_frame_at(pc)};
    bool is_cut = frames[count - 1] == CALLERS_UNKNOWN;
    size_t depth = 1;

    follow_calls(pc, context->uc_mcontext.gregs[REG_RSP]);
    for (size_t i = model.depth; i > 0; i--)
        expected[depth++] = model.caller[i - 1];
    for (size_t i = 1; i < outer_count; i++)
        expected[depth++] = outer[i];
    if ((is_cut ? count - 1 <= depth : count == depth) &&
        memcmp(frames, expected, (count - is_cut) * sizeof *frames) == 0)
        ++*(is_cut ? &tally->cut_short : &tally->right);
    else if (count > 2 && count <= depth + 1 &&
             memcmp(frames + 2, expected + depth - (count - 2), (count - 2) * sizeof *frames) == 0)
        tally->jumped++;
    else
        count_wrong();
}

static void on_trap(int number, siginfo_t *info, void *argument)
{
    ucontext_t *context = argument;

    (void)number, (void)info;
    if (stepping)
        judge(context, unwind_context(context, stack, frames, &cut));
    else
        context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
}

NAMED static void visit(void)
{
    KEEP(0);
}

NAMED static struct tally step_through(shapes_function *function, __typeof__(judge) how)
{
    outer_count = unwind_caller(stack, outer);
    memset(&model, 0, sizeof model);
    *tally = (struct tally){0};
    judge = how;
    stepping = true;
    __asm__ volatile("pushf; orl %0, (%%rsp); popf" : : "i"(TRAP_FLAG) : "memory", "cc");
    function(visit);
    stepping = false;
    KEEP(0);
    print_message("%u right, %u cut short, %u wrong\n", tally->right, tally->cut_short,
                  tally->wrong);
    return *tally;
}

static void expect(struct tally found, unsigned least_right, unsigned most_cut_short)
{
    assert_int_equal(found.wrong + found.jumped, 0);
    assert_in_range(found.right, least_right, UINT32_MAX);
    assert_in_range(found.cut_short, 0, most_cut_short);
}

static void check_library(const char *name, unsigned least_right, unsigned most_cut_short)
{
    struct library library = open_library(name);

    expect(step_through(library.run, judge_by_model), least_right, most_cut_short);
    dlclose(library.handle);
}

static void compiled_code_is_right_at_every_instruction(void **state)
{
    (void)state;
    check_library("plain", 2000, 0);
    check_library("unoptimised", 2000, 0);
}

static void code_without_tables_is_traced(void **state)
{
    (void)state;
    /* Cut short are only the lazy PLT and the frame that is both realigned and variable. */
    check_library("no_tables", 2000, 150);
    check_library("no_tables_unoptimised", 2000, 150);
}

static void hand_written_frames(void **state)
{
    (void)state;
    check_library("assembly", 40, 0);
}

static void throw_and_longjmp(void **state)
{
    struct tally found = step_through(open_library("jumps").run, judge_by_model);

    (void)state;
    /* In their last instructions, a throw and longjmp are under the function that they go to. */
    assert_in_range(found.jumped, 0, 1000);
    found.jumped = 0;
    expect(found, 20000, 0);
}

static shapes_function *generate(const char *code, size_t size)
{
    char *pages = mmap(NULL, 3 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert_int_equal(mprotect(pages + 4096, 4096, PROT_READ | PROT_WRITE), 0);
    memcpy(pages + 4096, code, size);
    assert_int_equal(mprotect(pages + 4096, 4096, PROT_READ | PROT_EXEC), 0);
    return (shapes_function *)(pages + 4096);
}

static void generated_code(void **state)
{
    /* push %rbx; call *%rdi; pop %rbx; ret */
    static const char frameless[] = "\x53\xff\xd7\x5b\xc3";
    /* push %rbp; mov %rsp, %rbp; call *%rdi; lea 2(%rip), %rax; jmp *%rax; pop %rbp; ret */
    static const char framed[] = "\x55\x48\x89\xe5\xff\xd7\x48\x8d\x05\x02\0\0\0\xff\xe0\x5d\xc3";
    /* The same without setting %rbp: nothing tells where its frame ends. */
    static const char opaque[] = "\x53\xff\xd7\x48\x8d\x05\x02\0\0\0\xff\xe0\x5b\xc3";

    (void)state;
    expect(step_through(generate(frameless, sizeof frameless), judge_by_model), 5, 0);
    expect(step_through(generate(framed, sizeof framed), judge_by_model), 6, 2);
    expect(step_through(generate(opaque, sizeof opaque), judge_by_model), 2, 8);
}

static char other_stack[STACK_BYTES] __attribute__((aligned(16)));
static ucontext_t scheduler, coroutine;

/* On the other stack a walk must end at a root of its own; on this one, at the thread's. */
static void judge_by_root(const ucontext_t *context, size_t count)
{
    uintptr_t sp = context->uc_mcontext.gregs[REG_RSP];
    bool is_other = sp - (uintptr_t)other_stack <= sizeof other_stack;

    if (frames[count - 1] == CALLERS_UNKNOWN)
        tally->cut_short++;
    else if (is_other == (frames[count - 1] == outer[outer_count - 1]))
        count_wrong();
    else
        tally->right++;
}

static int (*switch_context)(ucontext_t *, const ucontext_t *);

static void coroutine_body(void)
{
    for (;;)
        switch_context(&coroutine, &scheduler);
}

static void resume_twice(callback *unused)
{
    switch_context(&scheduler, &coroutine);
    switch_context(&scheduler, &coroutine);
    KEEP(unused);
}

static void switching_coroutines(void **state)
{
    (void)state;
    switch_context = libc_function("swapcontext");
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    makecontext(&coroutine, coroutine_body, 0);
    expect(step_through(resume_twice, judge_by_root), 150, 12);
}

static int child_body(void *unused)
{
    return unused != NULL;
}

static void start_child(callback *unused)
{
    /* The parent waits for the child, so they never count at once. */
    KEEP(clone(child_body, other_stack + sizeof other_stack, CLONE_VFORK | SIGCHLD, NULL));
    KEEP(unused);
}

static void both_sides_of_clone(void **state)
{
    int status;

    (void)state;
    expect(step_through(start_child, judge_by_root), 30, 0);
    assert_true(wait(&status) > 0);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiled_code_is_right_at_every_instruction),
        cmocka_unit_test(code_without_tables_is_traced),
        cmocka_unit_test(hand_written_frames),
        cmocka_unit_test(throw_and_longjmp),
        cmocka_unit_test(generated_code),
        cmocka_unit_test(switching_coroutines),
        cmocka_unit_test(both_sides_of_clone),
    };
    static char signal_stack[STACK_BYTES];

    unwind_init();
    stack = own_stack();
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
