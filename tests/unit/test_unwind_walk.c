/* Whole walks, against glibc's backtrace() and on stacks that are deep, foreign or garbage. */
#include "unwind/support.h"

#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { STACK_BYTES = 1 << 17, PAGE = 4096 };

static struct stack_bounds stack;
static uintptr_t outermost[CUT_WATCHED_FRAMES];
static struct cut_stack cut = {.outermost = outermost};
static _Thread_local raw_frame frames[RAW_MAX_DEPTH];
static _Thread_local size_t count;
static atomic_uint agreed, differed;
static int (*libc_backtrace)(void **, int); /* a sanitizer's wrapper would add a frame */

static bool agrees_with_backtrace(struct stack_bounds bounds)
{
    void *addresses[256];
    size_t expected = libc_backtrace(addresses, 256);

    count = unwind_caller(bounds, frames);
    if (count != expected)
        return false;
    /* backtrace() does not say which addresses are returns and which were interrupted. */
    for (size_t i = 1; i < count; i++)
        if (frames[i] != unwind_frame_at((uintptr_t)addresses[i] - 1) &&
            frames[i] != unwind_frame_at((uintptr_t)addresses[i]))
            return false;
    return true;
}

static void compare(void)
{
    ++*(agrees_with_backtrace(stack) ? &agreed : &differed);
    ++*(agrees_with_backtrace((struct stack_bounds){0}) ? &agreed : &differed);
}

static void expect_agreement(unsigned least)
{
    assert_int_equal(atomic_exchange(&differed, 0), 0);
    assert_in_range(atomic_exchange(&agreed, 0), least, UINT32_MAX);
}

static void every_shape_agrees_with_backtrace(void **state)
{
    static const char *const names[] = {"plain", "unoptimised", "jumps"};

    (void)state;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        open_library(names[i]).run(compare);
        expect_agreement(6);
    }
}

static void compare_in_handler(int number)
{
    if (number == SIGUSR1)
        raise(SIGUSR2);
    compare();
}

static void raise_signal(void)
{
    raise(SIGUSR1);
}

static void nested_signals_on_either_stack(void **state)
{
    static char signal_stack[STACK_BYTES];
    stack_t before;

    (void)state;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, &before);
    for (int on_stack = 0; on_stack < 4; on_stack++) {
        struct sigaction action = {.sa_handler = compare_in_handler};

        action.sa_flags = on_stack & 1 ? SA_ONSTACK : 0;
        sigaction(SIGUSR1, &action, NULL);
        action.sa_flags = on_stack & 2 ? SA_ONSTACK : 0;
        sigaction(SIGUSR2, &action, NULL);
        open_library("plain").run(raise_signal);
        expect_agreement(20);
    }
    sigaltstack(&before, NULL);
}

static void *walk_in_thread(void *library)
{
    for (int i = 0; i < 50; i++)
        ((struct library *)library)->run(compare);
    return NULL;
}

static void threads_share_the_caches(void **state)
{
    struct library library = open_library("larger");
    pthread_t threads[4];

    (void)state;
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, walk_in_thread, &library), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    expect_agreement(2000);
}

static raw_frame call_sites[3];

/* The call sites follow a pattern with a long period, so a frame out of place shows. */
static int site_at(size_t level)
{
    return (int)(level * level / 7 % 3);
}

#define CALL_SITE(number, name)           \
    NAMED static void name(size_t levels) \
    {                                     \
        descend(levels, number);          \
        KEEP(number);                     \
    }

NAMED static void descend(size_t levels, int from);
CALL_SITE(0, through_first)
CALL_SITE(1, through_second)
CALL_SITE(2, through_third)

NAMED static void descend(size_t levels, int from)
{
    static void (*const ways[])(size_t) = {through_first, through_second, through_third};

    call_sites[from] = unwind_frame_at((uintptr_t)__builtin_return_address(0) - 1);
    if (levels == 0)
        count = unwind_caller(stack, frames);
    else
        ways[site_at(levels - 1)](levels - 1);
    KEEP(0);
}

static void check_depth(size_t levels, size_t above)
{
    size_t whole = 2 * levels + above;
    size_t omitted = whole > RAW_MAX_DEPTH ? whole - RAW_MAX_DEPTH : 0;

    assert_int_equal(count, whole - omitted);
    for (size_t i = 0; i < count; i++) {
        size_t place = i > RAW_MAX_DEPTH / 2 ? i + omitted : i;

        if (omitted && i == RAW_MAX_DEPTH / 2)
            assert_int_equal(frames[i],
                             raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_FRAMES_OMITTED));
        else if (place % 2 == 1 && place < 2 * levels)
            assert_int_equal(frames[i], call_sites[site_at(place / 2)]);
    }
}

static void deep_stacks_keep_both_ends(void **state)
{
    (void)state;
    through_first(0);

    size_t above = count, fitting = (RAW_MAX_DEPTH - above) / 2;
    const size_t depths[] = {100, fitting, fitting + 1, 6000, 20011};
    raw_frame root = frames[count - 1];

    for (size_t i = 0; i < sizeof depths / sizeof *depths; i++) {
        through_first(depths[i]);
        check_depth(depths[i], above);
        assert_int_equal(frames[count - 1], root);
    }
}

NAMED static void call_at_depth(void (*function)(void), size_t levels)
{
    if (levels)
        call_at_depth(function, levels - 1);
    else
        function();
    KEEP(0);
}

static void walk_whole_then_inner_end(void)
{
    enum { OUTER = RAW_MAX_DEPTH / 2 - 1 };
    static raw_frame whole[RAW_MAX_DEPTH];
    ucontext_t context;

    getcontext(&context);
    assert_int_equal(unwind_context(&context, stack, frames, &cut), RAW_MAX_DEPTH);
    memcpy(whole, frames, sizeof whole);
    for (int round = 0; round < 2; round++) {
        memset(frames, 0, CUT_INNER_FRAMES * sizeof *frames);
        assert_true(unwind_has_same_outer_end(&context, stack, &cut));
        assert_int_equal(unwind_inner_end(&context, stack, frames, &cut),
                         CUT_INNER_FRAMES + 1 + OUTER);
        assert_memory_equal(frames, whole, CUT_INNER_FRAMES * sizeof *frames);
        assert_memory_equal(frames + CUT_INNER_FRAMES, whole + RAW_MAX_DEPTH / 2,
                            (1 + OUTER) * sizeof *frames);
    }
}

static void notice_another_outer_end(void)
{
    ucontext_t context;

    getcontext(&context);
    assert_false(unwind_has_same_outer_end(&context, stack, &cut));
}

static void a_cut_stack_keeps_its_outer_end_until_that_changes(void **state)
{
    (void)state;
    call_at_depth(walk_whole_then_inner_end, 10000);
    call_at_depth(notice_another_outer_end, 10000);
    KEEP(0);
}

static char *guarded_pages(size_t size)
{
    char *area = mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert_int_equal(mprotect(area + PAGE, size, PROT_READ | PROT_WRITE), 0);
    return area + PAGE;
}

static void run_on(char *memory, void (*body)(void))
{
    ucontext_t scheduler, coroutine;

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = memory, .ss_size = STACK_BYTES};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, body, 0);
    swapcontext(&scheduler, &coroutine);
}

static void walk_coroutine(void)
{
    through_second(0);
    KEEP(0);
}

static void a_coroutine_has_a_root(void **state)
{
    (void)state;
    run_on(guarded_pages(STACK_BYTES), walk_coroutine);
    assert_int_equal(count, 4);
    assert_int_equal(frames[1], call_sites[1]);
    assert_non_null(strstr(unwind_object(raw_frame_object(frames[3]))->path, "libc.so"));
}

static uint64_t random_word(uint64_t *seed, const char *pages, void *const *returns, int known)
{
    uint64_t bits = next_random(seed);

    switch (next_random(seed) % 6) {
    case 0:
        return bits;
    case 1:
        return (uintptr_t)pages - 64 + bits % (2 * PAGE + 128);
    case 2:
        return (uintptr_t)returns[known - 2] + bits % 1000000; /* somewhere in libc */
    default:
        return (uintptr_t)returns[bits % known];
    }
}

static void garbage_never_crashes_or_changes_errno(void **state)
{
    uint64_t *words = (uint64_t *)guarded_pages(2 * PAGE), seed = 1;
    void *returns[64];
    int known = libc_backtrace(returns, 64);
    ucontext_t context = {0};

    (void)state;
    for (int round = 0; round < 20000; round++) {
        for (int i = 0; round % 100 == 0 && i < 2 * PAGE / 8; i++)
            words[i] = random_word(&seed, (char *)words, returns, known);
        for (int i = 0; i < NGREG; i++)
            context.uc_mcontext.gregs[i] = random_word(&seed, (char *)words, returns, known);
        if (round % 4)
            context.uc_mcontext.gregs[REG_RSP] = (greg_t)&words[next_random(&seed) % 1030];
        errno = 77;
        count = unwind_context(&context, stack, frames, &cut);
        assert_int_equal(errno, 77);
        assert_in_range(count, 1, RAW_MAX_DEPTH);
    }
    memset(&context, 0, sizeof context);
    assert_int_equal(unwind_context(&context, stack, frames, &cut), 2);
    assert_int_equal(frames[0], raw_frame_make(RAW_OBJECT_NONE, 0));
    assert_int_equal(frames[1], CALLERS_UNKNOWN);
}

static volatile sig_atomic_t sampled, rooted;
static raw_frame thread_root;

static void sample(int number, siginfo_t *info, void *context)
{
    size_t depth = unwind_context(context, stack, frames, &cut);

    (void)number, (void)info;
    rooted += frames[depth - 1] == thread_root;
    sampled++;
}

static void nothing(void)
{
}

static void samples_inside_dlopen_and_dlclose(void **state)
{
    struct itimerval often = {{0, 100}, {0, 100}};

    (void)state;
    thread_root = frames[unwind_caller(stack, frames) - 1];
    sigaction(SIGALRM,
              &(struct sigaction){.sa_sigaction = sample, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &often, NULL);
    for (int round = 0; sampled < 2000; round++) {
        struct library library = open_library(round % 2 ? "plain_no_id" : "larger_no_id");

        library.run(nothing);
        dlclose(library.handle);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_in_range(rooted, sampled * 98 / 100, sampled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_agrees_with_backtrace),
        cmocka_unit_test(nested_signals_on_either_stack),
        cmocka_unit_test(threads_share_the_caches),
        cmocka_unit_test(deep_stacks_keep_both_ends),
        cmocka_unit_test(a_cut_stack_keeps_its_outer_end_until_that_changes),
        cmocka_unit_test(a_coroutine_has_a_root),
        cmocka_unit_test(garbage_never_crashes_or_changes_errno),
        cmocka_unit_test(samples_inside_dlopen_and_dlclose),
    };

    unwind_init();
    stack = own_stack();
    libc_backtrace = libc_function("backtrace");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
