/* Sets of counters: hardware events on a scripted PMU, and the rest on the real kernel. */
#include "counters/pmu.h"
#include "runtime/core/clock.h"
#include "runtime/core/recording.h"
#include "runtime/counters/overflow_signal.h"
#include "runtime/counters/sde/publish.h"
#include "runtime/counters/source.h"
#include "skip.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

/* They count 1, 2, 5 and 6 a nanosecond. */
#define FOUR_EVENTS "cycles,instructions,branches,branch-misses"

struct recording recording;

static struct counter_set *set;
static struct counter_problem problem;
static int64_t values[COUNTER_SET_MOST];

static int set_up(void **state)
{
    (void)state;
    pmu = (struct pmu){0};
    set = counter_set_create();
    return set ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    counter_set_destroy(set);
    unsetenv("SONDE_COUNTER_SOURCE");
    return pmu.open_events;
}

static void add(const char *list)
{
    char failed[COUNTER_NAME_BYTES];

    if (counter_set_add_list(set, list, failed, &problem) != 0)
        fail_msg("%s: %s", failed, problem.reason);
}

static void start(const char *list)
{
    add(list);
    assert_int_equal(counter_set_start(set, &problem), 0);
    pmu.reads = pmu.rdpmcs = 0;
}

static void expect_four(int64_t ns, uint64_t scaled)
{
    assert_int_equal(counter_set_read(set, values), 0);
    assert_memory_equal(values, ((int64_t[]){ns, 2 * ns, 5 * ns, 6 * ns}), 4 * sizeof *values);
    assert_int_equal(counter_set_scaled(set), scaled);
}

static void a_group_takes_one_read(void **state)
{
    (void)state;
    pmu.counters = 4;
    start(FOUR_EVENTS);
    pmu_run(1000, 1, 0);
    expect_four(1000, 0);
    assert_int_equal(pmu.reads, 1);
    assert_int_equal(counter_set_event(set, 0)->label, COUNTER_HARDWARE);
    assert_int_equal(counter_set_stop(set, NULL), 0);
    pmu_run(1000, 1, 0);
    expect_four(1000, 0);
    start("");
    pmu_run(30, 1, 0);
    expect_four(30, 0);
}

static void shared_counters_are_scaled_and_labelled(void **state)
{
    (void)state;
    pmu.counters = 2;
    start(FOUR_EVENTS);
    pmu_run(1000, 0.5, 0);
    expect_four(1000, 15);
    assert_int_equal(pmu.reads, 2);
    assert_int_equal(counter_set_reset(set), 0);
    pmu_run(100, 1, 0);
    expect_four(100, 0);
    assert_int_equal(counter_set_reset(set), 0);
    pmu_run(100, 0, 0);
    assert_int_equal(counter_set_read(set, values), -ENODATA);
}

static void a_group_that_would_never_run_is_split(void **state)
{
    (void)state;
    pmu = (struct pmu){.counters = 4, .taken = 1};
    start(FOUR_EVENTS);
    pmu_run(1000, 0.5, 0);
    expect_four(1000, 15);
}

static void *read_elsewhere(void *result)
{
    *(int *)result = counter_set_read(set, values);
    return NULL;
}

static void rdpmc_serves_only_the_owner_and_only_unscaled(void **state)
{
    pthread_t thread;
    int result = -1;

    (void)state;
    pmu = (struct pmu){.counters = 4, .allows_rdpmc = true};
    start(FOUR_EVENTS);
    pmu_run(1000, 1, 0);
    expect_four(1000, 0);
    assert_true(pmu.reads == 0 && pmu.rdpmcs == 4);
    pthread_create(&thread, NULL, read_elsewhere, &result);
    pthread_join(thread, NULL);
    assert_true(result == 0 && values[0] == 1000 && pmu.reads == 1 && pmu.rdpmcs == 4);
    pmu_run(1000, 0.25, 0);
    expect_four(2000, 15);
    assert_int_equal(pmu.reads, 2);
}

static void two_kinds_of_core_add_up_unscaled(void **state)
{
    (void)state;
    pmu = (struct pmu){.counters = 4, .is_hybrid = true, .allows_rdpmc = true};
    start(FOUR_EVENTS);
    pmu_run(300, 1, BIG_CORE);
    expect_four(300, 0);
    pmu_run(700, 1, SMALL_CORE);
    expect_four(1000, 0);
    pmu_run(1000, 0.5, SMALL_CORE);
    expect_four(2000, 15);
}

static void a_watchdog_starves_no_kind_of_core(void **state)
{
    (void)state;
    pmu = (struct pmu){.counters = 4, .taken = 1, .is_hybrid = true};
    start(FOUR_EVENTS);
    pmu_run(1000, 0.5, SMALL_CORE);
    expect_four(1000, 15);
}

static void a_setting_that_allows_perf_is_not_blamed(void **state)
{
    struct counter_event event;

    (void)state;
    pmu = (struct pmu){.counters = 4, .error = EACCES, .paranoia = 2};
    assert_int_equal(counter_find("branch-misses", &event, &problem), -EACCES);
    assert_non_null(strstr(problem.reason, "security policy"));
}

static void modes_that_are_not_counted_are_refused(void **state)
{
    struct counter_event event;

    (void)state;
    pmu.counters = 4;
    if (counter_find("perf::PERF_COUNT_SW_PAGE_FAULTS:u", &event, NULL) != 0)
        skip_because("needs perf events and libpfm4");
    assert_int_equal(counter_find("perf::PERF_COUNT_HW_BRANCH_MISSES:u:mh", &event, NULL), 0);
    assert_int_equal(counter_find("perf::PERF_COUNT_HW_BRANCH_MISSES:mg", &event, NULL),
                     -EOPNOTSUPP);
    assert_int_equal(counter_find("perf::PERF_COUNT_HW_BRANCH_MISSES:u=0:k=0", &event, NULL),
                     -EOPNOTSUPP);
}

static void a_refused_domain_leaves_the_set_as_it_was(void **state)
{
    (void)state;
    pmu = (struct pmu){.counters = 4, .refuses_kernel_mode = true, .paranoia = 2};
    add(FOUR_EVENTS ",context-switches");
    assert_string_equal(counter_set_event(set, 4)->name, "context-switches");
    assert_int_equal(pmu.open_events, 4);
    assert_int_equal(counter_set_domains(set, COUNTER_USER_MODE | COUNTER_KERNEL_MODE, &problem),
                     -EACCES);
    assert_non_null(strstr(problem.remedy, "paranoid to 1"));
    start("");
    pmu_run(10, 1, 0);
    expect_four(10, 0);
    assert_int_equal(counter_set_stop(set, NULL), 0);
    pmu.refuses_kernel_mode = false;
    assert_int_equal(counter_set_domains(set, COUNTER_USER_MODE | COUNTER_KERNEL_MODE, NULL), 0);
    start("");
    pmu_run(10, 1, 0);
    expect_four(20, 0);
}

static void each_refusal_has_its_diagnosis(void **state)
{
    static const struct {
        int error;
        enum counter_cause cause;
        const char *words;
    } cases[] = {
        {EPERM, COUNTER_REFUSED, "seccomp"},     {EACCES, COUNTER_REFUSED, "paranoid"},
        {ENOENT, COUNTER_NO_PMU, "no PMU"},      {ENOSYS, COUNTER_NO_SYSTEM_CALL, "ENOSYS"},
        {EMFILE, COUNTER_NO_RESOURCE, "EMFILE"}, {0, COUNTER_NOT_SUPPORTED, "this CPU"},
    };
    struct counter_event event;

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pmu = (struct pmu){4, .error = cases[i].error,
                           .missing_config = PERF_COUNT_HW_BRANCH_MISSES, .paranoia = 3};
        assert_true(counter_find("papi_br_msp", &event, &problem) < 0);
        assert_int_equal(problem.cause, cases[i].cause);
        assert_non_null(strstr(problem.reason, cases[i].words));
        assert_true(!event.source && strcmp(event.name, "branch-misses") == 0);
        assert_int_equal(counter_find("cycles", &event, NULL), 0);
        assert_int_equal(event.label, cases[i].error ? COUNTER_ESTIMATE : COUNTER_HARDWARE);
    }
}

static int check_listed(const struct counter_event *event, const struct counter_problem *missing,
                        void *opened)
{
    struct counter_event found;

    assert_int_equal(counter_find(event->name, &found, NULL) != 0, missing != NULL);
    assert_true(missing ? *missing->reason : *event->meaning);
    if (missing)
        return 0;
    assert_int_equal(counter_set_add(set, event, NULL), 0);
    assert_int_equal(counter_set_start(set, NULL), 0);
    assert_int_equal(counter_set_stop(set, values), 0);
    ++*(int *)opened;
    return counter_set_remove(set, 0);
}

static void whatever_is_listed_as_present_counts(void **state)
{
    int opened = 0;

    (void)state;
    assert_int_equal(counter_list(true, check_listed, &opened), 0);
    assert_true(opened >= 15);
}

static void mixed_sources_keep_their_order_through_changes(void **state)
{
    (void)state;
    pmu.counters = 4;
    start("instructions,virtual-memory,cycles,written-bytes,branches");
    assert_int_equal(counter_set_remove(set, 0), -EBUSY);
    assert_int_equal(counter_set_start(set, NULL), -EBUSY);
    pmu_run(50, 1, 0);
    assert_int_equal(counter_set_write(set, (int64_t[]){100, 1, 200, 300, 400}), 0);
    pmu_run(10, 0.5, 0);
    assert_int_equal(counter_set_stop(set, values), 0);
    assert_true(values[0] == 120 && values[2] == 210 && values[3] == 300 && values[4] == 450);
    assert_true(values[1] > 0 && values[1] % 4096 == 0);
    assert_int_equal(counter_set_scaled(set), 1 | 4 | 16);
    assert_int_equal(counter_set_stop(set, values), -EINVAL);
    assert_int_equal(counter_set_remove(set, 2), 0);
    start("");
    pmu_run(10, 1, 0);
    assert_int_equal(counter_set_read(set, values), 0);
    assert_true(values[0] == 20 && values[2] == 0 && values[3] == 50);
}

static void count_call(void *calls, uint64_t events, void *pc, void *ucontext)
{
    *(volatile int *)calls += events == 2 && pc && ucontext ? 1 : 1000000;
}

static void touch_pages(size_t count)
{
    volatile char *pages =
        mmap(NULL, count * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((void *)pages, count * 4096, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        pages[i * 4096] = 1;
    munmap((void *)pages, count * 4096);
}

static bool has_perf(void)
{
    struct counter_event event;

    return counter_find("perf::PERF_COUNT_SW_PAGE_FAULTS:u", &event, NULL) == 0;
}

static void perf_signals_each_overflow_across_resets_and_restarts(void **state)
{
    (void)state;
    add("user-time,page-faults");
    if (!has_perf())
        skip_because("needs perf events");
    for (int round = 0; round < 2; round++) {
        volatile int calls = 0;
        assert_int_equal(counter_set_overflow(set, 1, 500, false, count_call, (void *)&calls), 0);
        start("");
        touch_pages(1300);
        assert_int_equal(counter_set_reset(set), 0);
        touch_pages(1300);
        assert_int_equal(counter_set_stop(set, NULL), 0);
        touch_pages(600);
        assert_int_equal(calls, 5);
    }
}

/* The exec itself causes faults, and a child of the program outlives it. */
static void overflow_does_not_outlive_an_exec(void **state)
{
    volatile int calls = 0;
    int status = -1, ends[2];

    (void)state;
    add("page-faults");
    if (!has_perf())
        skip_because("needs perf events");
    assert_int_equal(counter_set_overflow(set, 0, 1, false, count_call, (void *)&calls), 0);
    pid_t child = fork();
    if (child == 0) {
        if (pipe(ends) != 0 || counter_set_start(set, NULL) != 0)
            _exit(1);
        if (fork() == 0)
            _exit(close(ends[1]) + (int)read(ends[0], &status, 1));
        execl("/proc/self/exe", "test_counters", "touch", NULL);
        _exit(1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static _Thread_local bool must_not_call;
static _Atomic int forbidden_calls;

static long long note_call(void *unused)
{
    (void)unused;
    forbidden_calls += must_not_call;
    return 0;
}

static const struct sde_definition callback = {.kind = SDE_CALLBACK, .read = note_call};

static void *republish(void *event)
{
    static int64_t variable;

    for (int i = 0; i < 1000; i++) {
        sde_publish(event, &(struct sde_definition){SDE_INT64_VARIABLE, .address = &variable});
        sched_yield();
        sde_publish(event, &callback);
    }
    return NULL;
}

static void a_careful_read_runs_no_callback_that_replaces_a_variable(void **state)
{
    struct sde_event *event = sde_intern("test::changing");
    pthread_t thread;

    (void)state;
    must_not_call = true;
    pthread_create(&thread, NULL, republish, event);
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        sde_read_with_care(event, false, values);
        sched_yield();
    }
    assert_false(sde_read_with_care(event, false, values));
    must_not_call = false;
    assert_int_equal(forbidden_calls, 0);
    assert_true(sde_read_with_care(event, true, values));
}

static void overflow_runs_no_callback_that_replaces_a_counter(void **state)
{
    struct sde_event *event = sde_intern("test::created");

    (void)state;
    sde_publish(event, &(struct sde_definition){.kind = SDE_CREATED});
    add("sde:::test::created");
    assert_int_equal(counter_set_overflow(set, 0, 10, false, count_call, NULL), 0);
    start("");
    sde_publish(event, &callback);
    must_not_call = true;
    siginfo_t as_from_perf = {.si_signo = OVERFLOW_SIGNAL, .si_code = POLL_IN};
    assert_int_equal(
        syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), OVERFLOW_SIGNAL, &as_from_perf), 0);
    must_not_call = false;
    assert_int_equal(forbidden_calls, 0);
}

static void a_timer_polls_for_overflow(void **state)
{
    volatile int calls = 0;

    (void)state;
    add("page-faults,task-clock");
    assert_int_equal(counter_set_overflow(set, 1, 1, false, NULL, NULL), -EINVAL);
    assert_int_equal(counter_set_overflow(set, 1, 30000000, true, count_call, (void *)&calls), 0);
    start("");
    /* On a crowded core, a thread that often reads its CPU clock can miss every tick. */
    for (uint64_t end = clock_read(CLOCK_THREAD_CPUTIME_ID) + 145000000;
         clock_read(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 30000000; i++)
            continue;
    assert_int_equal(counter_set_stop(set, values), 0);
    assert_in_range(calls, 2, values[1] / 30000000);
}

static void no_signal_of_the_programs_is_used(void **state)
{
    volatile int calls = 0;
    sigset_t all, before, pending;

    (void)state;
    add("user-time,page-faults");
    if (!has_perf())
        skip_because("needs perf events");
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    assert_int_equal(counter_set_overflow(set, 1, 500, false, count_call, (void *)&calls), 0);
    start("");
    touch_pages(2300);
    assert_int_equal(counter_set_stop(set, NULL), 0);
    sigpending(&pending);
    sigprocmask(SIG_SETMASK, &before, NULL);
    assert_true(calls == 4 && sigisemptyset(&pending));
}

/* A trigger sends a limited number of signals, so that they cannot fill the user's queue. */
static void a_trigger_is_renewed_and_its_signals_are_bounded(void **state)
{
    const unsigned long all = ~0UL;
    volatile int calls = 0;
    unsigned long mask;
    struct rlimit before;

    (void)state;
    add("user-time,page-faults");
    if (!has_perf())
        skip_because("needs perf events");
    getrlimit(RLIMIT_SIGPENDING, &before);
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){2000, before.rlim_max});
    assert_int_equal(counter_set_overflow(set, 1, 10, false, count_call, (void *)&calls), 0);
    start("");
    touch_pages(5000);
    int calls_so_far = calls;
    assert_int_equal(counter_set_read(set, values), 0);
    assert_true(values[1] >= 5000); /* the set's own faults count too, and a sanitizer's */
    assert_in_range(calls_so_far, values[1] / 10 - 2, values[1] / 10);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    touch_pages(25000);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    assert_int_equal(counter_set_stop(set, NULL), 0);
    setrlimit(RLIMIT_SIGPENDING, &before);
}

static void a_closed_descriptor_is_an_error(void **state)
{
    (void)state;
    pmu.counters = 4;
    start("cycles");
    pmu_close_descriptors();
    assert_int_equal(counter_set_read(set, values), -EBADF);
}

static void hardware_counts_without_descriptors(void **state)
{
    pthread_t thread;
    int result = 0;

    (void)state;
    pmu = (struct pmu){.counters = 4, .allows_rdpmc = true};
    counter_set_shun_descriptors(set);
    start(FOUR_EVENTS);
    assert_int_equal(pmu.open_descriptors, 0);
    pmu_run(1000, 1, 0);
    expect_four(1000, 0);
    pmu_run(1000, 0.25, 0);
    expect_four(2000, 15);
    pthread_create(&thread, NULL, read_elsewhere, &result);
    pthread_join(thread, NULL);
    assert_true(result == -EAGAIN && pmu.reads == 0);
    assert_int_equal(counter_set_stop(set, NULL), 0);
    assert_int_equal(pmu.open_events, 0);
}

static void pages_are_right_without_rdpmc_and_on_two_kinds_of_core(void **state)
{
    (void)state;
    pmu = (struct pmu){.counters = 4, .is_hybrid = true};
    counter_set_shun_descriptors(set);
    start(FOUR_EVENTS);
    pmu_run(300, 1, BIG_CORE);
    expect_four(300, 0);
    pmu_run(700, 1, SMALL_CORE);
    expect_four(1000, 0);
    assert_true(pmu.open_descriptors == 0 && pmu.rdpmcs == 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_group_takes_one_read),
        TEST(shared_counters_are_scaled_and_labelled),
        TEST(a_group_that_would_never_run_is_split),
        TEST(rdpmc_serves_only_the_owner_and_only_unscaled),
        TEST(two_kinds_of_core_add_up_unscaled),
        TEST(a_watchdog_starves_no_kind_of_core),
        TEST(a_setting_that_allows_perf_is_not_blamed),
        TEST(modes_that_are_not_counted_are_refused),
        TEST(a_refused_domain_leaves_the_set_as_it_was),
        TEST(each_refusal_has_its_diagnosis),
        TEST(whatever_is_listed_as_present_counts),
        TEST(mixed_sources_keep_their_order_through_changes),
        TEST(perf_signals_each_overflow_across_resets_and_restarts),
        TEST(overflow_does_not_outlive_an_exec),
        TEST(a_careful_read_runs_no_callback_that_replaces_a_variable),
        TEST(overflow_runs_no_callback_that_replaces_a_counter),
        TEST(a_timer_polls_for_overflow),
        TEST(no_signal_of_the_programs_is_used),
        TEST(a_trigger_is_renewed_and_its_signals_are_bounded),
        TEST(a_closed_descriptor_is_an_error),
        TEST(hardware_counts_without_descriptors),
        TEST(pages_are_right_without_rdpmc_and_on_two_kinds_of_core),
    };

    if (argc > 1 && strcmp(argv[1], "touch") == 0) {
        touch_pages(4000);
        return 0;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
