/* The views of waits against a naive model, and findings on profiles with known answers. */
#include "tool/views/findings/inquiry.h"
#include "tool/views/wall_selection.h"
#include "tool/views/wall_split.h"
#include "view_fixture.h"

#define MS 1000000ULL

/* Function i is location i, at line 10 + i. */
enum { MAIN, HOLD, WORK, STD_LOCK, FWRITE, FUNCTIONS, OWN_FUNCTIONS = STD_LOCK };
static const char *const names[] = {"main", "hold", "work", "std::mutex::lock", "fwrite"};
static const char *const objects[] = {"a", "b", "c"};

static struct profile begin(uint32_t threads, uint32_t cpus)
{
    struct profile p = {.run = {.wall_ns = 1000 * MS, .cpus = cpus}};

    VEC_PUSH(&p.objects, (struct object){"app", "/app", "", OBJECT_DEBUG_INFO});
    VEC_PUSH(&p.objects, (struct object){"libc.so.6", "/libc.so.6", "", OBJECT_SYMBOLS});
    VEC_PUSH(&p.files, (struct source_file){.path = "app.c"});
    VEC_PUSH(&p.processes, (struct process){1, 0, "app", "app", 0, 1000 * MS, 0, NONE});
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        VEC_PUSH(&p.functions, (struct function){names[i], names[i], names[i], i == FWRITE, 0, 1,
                                                 FUNCTION_NAMED});
        VEC_PUSH(&p.frames, (struct frame){i, 0, 10 + i});
        VEC_PUSH(&p.locations, (struct location){i == FWRITE, i, 1, i});
    }
    for (uint32_t i = 0; i < threads; i++)
        VEC_PUSH(&p.threads, (struct thread){0, (int32_t)i + 1, "app", 0, 1000 * MS, 0, 0});
    /* Stack i is function i, called by main. */
    for (uint32_t i = 0; i < OWN_FUNCTIONS; i++)
        VEC_PUSH(&p.stacks, (struct stack){i ? 0 : NONE, i});
    return p;
}

static struct profile random_waits(uint64_t seed)
{
    struct profile p = begin(4, 2);

    for (int i = 0; i < 20; i++) {
        struct stack stack = {random_below(&seed, p.stacks.count), random_below(&seed, FUNCTIONS)};
        VEC_PUSH(&p.stacks, stack);
    }
    for (uint32_t i = 0; i < p.threads.count; i++) {
        VEC_PUSH(&p.thread_times, (struct thread_time){i, .user_ns = 70, .queued_ns = 5});
        VEC_PUSH(&p.samples, (struct sample){0, 70, WORK, i, 0, 0});
    }
    for (int i = 0; i < 300; i++) {
        struct wait_total wait = {.thread = random_below(&seed, 4), .holder = NONE, .call = "f"};

        wait.kind = random_below(&seed, WAIT_KINDS);
        wait.stack = wait.kind == WAIT_UNWRAPPED ? NONE : random_below(&seed, p.stacks.count);
        wait.holder = wait.kind == WAIT_MUTEX ? random_or_none(&seed, OWN_FUNCTIONS) : NONE;
        wait.object = objects[random_below(&seed, COUNT_OF(objects))];
        wait.calls = 1 + random_below(&seed, 9);
        wait.bytes = random_below(&seed, 1000);
        wait.blocked_ns = 1 + random_below(&seed, 1000);
        wait.wall_ns = wait.blocked_ns + random_below(&seed, 100);
        p.thread_times.items[wait.thread].blocked_ns += wait.blocked_ns;
        VEC_PUSH(&p.waits, wait);
    }
    return p;
}

static const char *naive_caller(const struct profile *p, uint32_t stack)
{
    if (stack == NONE)
        return "[blocked elsewhere]";
    while (p->stacks.items[stack].location >= OWN_FUNCTIONS)
        stack = p->stacks.items[stack].parent;
    return names[p->stacks.items[stack].location];
}

static bool is_under(const struct profile *p, uint32_t stack, const char *name)
{
    for (; stack != NONE; stack = p->stacks.items[stack].parent)
        if (strcmp(names[p->stacks.items[stack].location], name) == 0)
            return true;
    return false;
}

static bool reads(const struct table *table, size_t row, const char *key, const char *text)
{
    union cell cell = cell_at(table, row, key);

    return cell_is_absent(cell) ? !text : text && strcmp(cell.text, text) == 0;
}

static bool is_in_row(const struct profile *p, const struct wait_total *wait,
                      const struct table *table, size_t row)
{
    return reads(table, row, "kind", wait_kind_name(wait->kind)) &&
           reads(table, row, "caller", naive_caller(p, wait->stack)) &&
           (strcmp(table->view, "io") == 0
                ? reads(table, row, "path", wait->object)
                : reads(table, row, "holder", wait->holder == NONE ? NULL : names[wait->holder]));
}

static void check_view(const struct profile *p, const char *view, const char *function)
{
    struct selection selection = select_samples(p, (struct filter){.function = function});
    struct table table = build_view(view, (struct view_request){.selection = &selection}, 0);
    bool is_io = strcmp(view, "io") == 0;
    size_t met = 0, wanted = 0;

    for (size_t row = 0; row < table.rows.count; row++) {
        uint64_t calls = 0, wall_ns = 0, bytes = 0;
        unsigned threads = 0;

        wanted = 0;
        VEC_EACH(wait, &p->waits) {
            if ((function && !is_under(p, wait->stack, function)) ||
                (is_io && !wait_kind_is_io(wait->kind)))
                continue;
            wanted++;
            if (!is_in_row(p, wait, &table, row))
                continue;
            met++;
            calls += wait->calls;
            wall_ns += wait->wall_ns;
            bytes += wait->bytes;
            threads |= 1U << wait->thread;
        }
        assert_int_equal(cell_at(&table, row, "calls").whole, calls);
        assert_int_equal(cell_at(&table, row, "wall_s").whole, wall_ns);
        assert_int_equal(cell_at(&table, row, is_io ? "bytes" : "waiters").whole,
                         is_io ? bytes : (uint64_t)__builtin_popcount(threads));
    }
    assert_true(met > 0 && met == wanted);
    table_free(&table);
    selection_free(&selection);
}

static void test_waits_and_io_match_the_model(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct profile p = random_waits(seed);

        check_view(&p, "waits", NULL);
        check_view(&p, "waits", "hold");
        check_view(&p, "io", NULL);
        check_view(&p, "io", "hold");
        profile_free(&p);
    }
}

static void check_metric(const struct profile *p, enum metric metric, const char *key)
{
    struct selection cpu = select_samples(p, (struct filter){0});
    struct wall_selection wall;
    struct error error;
    uint64_t all_ns = metric == METRIC_WALL ? 75 * p->threads.count : 0, hold_ns = 0, found_ns = 0;

    assert_int_equal(wall_selection_make(&cpu, metric, &wall, &error), 0);
    struct table table =
        build_view("callers", (struct view_request){.selection = &wall.selection}, 0);

    VEC_EACH(wait, &p->waits) {
        all_ns += wait->blocked_ns;
        hold_ns += is_under(p, wait->stack, "hold") ? wait->blocked_ns : 0;
    }
    for (size_t row = 0; row < table.rows.count; row++)
        if (reads(&table, row, "relation", "function") && reads(&table, row, "name", "hold"))
            found_ns += (uint64_t)cell_at(&table, row, key).whole;
    assert_int_equal(found_ns, hold_ns);
    assert_int_equal(wall.selection.total.ns, all_ns);
    table_free(&table);
    wall_selection_free(&wall);
    selection_free(&cpu);
}

static void test_stacks_by_wall_time_match_the_model(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct profile p = random_waits(seed);

        check_metric(&p, METRIC_WALL, "total_wall_s");
        check_metric(&p, METRIC_BLOCKED, "total_blocked_s");
        profile_free(&p);
    }
}

/* The rest of the thread's second is blocked. */
static void run_thread(struct profile *p, uint32_t stack, uint64_t cpu_ms, uint64_t queued_ms)
{
    uint32_t thread = (uint32_t)p->thread_times.count;

    p->threads.items[thread].cpu_ns = cpu_ms * MS;
    for (uint64_t ms = 1; ms <= 1000; ms++)
        VEC_PUSH(&p->samples, (struct sample){ms * MS, cpu_ms * MS / 1000, stack, thread, 0, 0});
    VEC_PUSH(&p->thread_times,
             (struct thread_time){thread, .user_ns = cpu_ms * MS, .queued_ns = queued_ms * MS,
                                  .blocked_ns = (1000 - cpu_ms - queued_ms) * MS});
}

static void add_wait(struct profile *p, uint32_t thread, uint32_t stack, enum wait_kind kind,
                     uint64_t ms)
{
    VEC_PUSH(&p->waits,
             (struct wait_total){thread, stack, kind == WAIT_MUTEX ? HOLD : NONE, kind, "call",
                                 "lock", 1, 0, ms * MS, ms * MS, 0, false, false});
}

/* Frees the profile. A `kind` of NULL is no finding. */
static void expect(struct profile *p, const char *kind, uint64_t saving_ms)
{
    struct selection selection = select_samples(p, (struct filter){0});
    struct findings findings = findings_of(&selection);

    assert_int_equal(findings.list.count, kind != NULL);
    VEC_EACH(finding, &findings.list) {
        assert_string_equal(finding->kind, kind);
        assert_int_equal(finding->saving_ns, saving_ms * MS);
    }
    findings_free(&findings);
    selection_free(&selection);
    profile_free(p);
}

static void test_only_a_holder_that_computes_little_is_said_to_sleep(void **state)
{
    (void)state;
    for (int computes = 0; computes < 2; computes++) {
        struct profile p = begin(9, 4);

        run_thread(&p, HOLD, computes ? 500 : 0, 0);
        add_wait(&p, 0, HOLD, WAIT_SLEEP, 500);
        for (uint32_t i = 1; i < 9; i++) {
            run_thread(&p, WORK, 0, 0);
            add_wait(&p, i, WORK, WAIT_MUTEX, 500);
            VEC_LAST(&p.waits)->calls = 10; /* one wait each would be a gate */
        }
        /* The waiters may have waited by turns, and be done at once without the lock. */
        expect(&p, computes ? "contended_lock" : "lock_across_sleep", computes ? 875 : 1000);
    }
}

static void test_waits_whose_holder_went_unrecorded_make_no_second_finding(void **state)
{
    struct profile p = begin(2, 2);

    (void)state;
    for (uint32_t thread = 0; thread < 2; thread++) {
        run_thread(&p, HOLD, 500, 0);
        add_wait(&p, thread, HOLD, WAIT_MUTEX, 500);
    }
    p.waits.items[0].holder = NONE;
    expect(&p, "contended_lock", 500);
}

static void test_slow_wakings_do_not_hide_a_lock(void **state)
{
    struct profile p = begin(2, 2);

    (void)state;
    for (uint32_t thread = 0; thread < 2; thread++) {
        run_thread(&p, HOLD, 0, 700);
        add_wait(&p, thread, HOLD, WAIT_SLEEP, 150);
        VEC_LAST(&p.waits)->wall_ns += 700 * MS;
        add_wait(&p, thread, HOLD, WAIT_MUTEX, 150);
        VEC_LAST(&p.waits)->calls = 10;
    }
    /* Only one thread's sleep is sure to stay. */
    expect(&p, "lock_across_sleep", 850);
}

static void test_threads_that_take_turns_all_gain_from_idle_cpus(void **state)
{
    (void)state;
    for (int take_turns = 0; take_turns < 2; take_turns++) {
        struct profile p = begin(2, 2);

        for (uint32_t thread = 0; thread < 2; thread++) {
            run_thread(&p, WORK, 100, 400);
            add_wait(&p, thread, WORK, take_turns ? WAIT_SEMAPHORE : WAIT_SLEEP, 500);
        }
        struct selection selection = select_samples(&p, (struct filter){0});
        struct inquiry inquiry = inquiry_open(&selection, NULL);

        assert_int_equal(inquiry.own_wall_ns, (take_turns ? 200 : 600) * MS);
        inquiry_close(&inquiry);
        selection_free(&selection);
        profile_free(&p);
    }
}

static void test_load_is_neither_crowding_nor_imbalance(void **state)
{
    static const struct {
        uint32_t threads;
        uint64_t cpu_ms[2], queued_ms[2], saving_ms;
        const char *kind;
    } cases[] = {
        {2, {200, 200}, {800, 800}, 0, NULL},
        {2, {200, 200}, {800, 0}, 0, NULL},
        {2, {900, 100}, {100, 900}, 0, NULL},
        {2, {1000, 200}, {0, 0}, 400, "thread_imbalance"},
        {2, {250, 50}, {750, 150}, 850, "thread_imbalance"},
        {8, {250, 250}, {750, 750}, 750, "oversubscription"},
        {8, {50, 50}, {950, 950}, 950, "oversubscription"},
        {8, {50, 50}, {600, 600}, 0, NULL},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile p = begin(cases[i].threads, 2);

        for (uint32_t thread = 0; thread < cases[i].threads; thread++)
            run_thread(&p, WORK, cases[i].cpu_ms[thread % 2], cases[i].queued_ms[thread % 2]);
        expect(&p, cases[i].kind, cases[i].saving_ms);
    }
}

static void test_a_thread_that_is_kept_from_its_cpu_is_no_openmp_imbalance(void **state)
{
    (void)state;
    for (int is_loaded = 0; is_loaded < 2; is_loaded++) {
        struct profile p = begin(2, 2);

        run_thread(&p, WORK, is_loaded ? 400 : 1000, is_loaded ? 600 : 0);
        run_thread(&p, WORK, 400, 0);
        VEC_PUSH(&p.parallels, (struct parallel_total){0, WORK, .wall_ns = 1000 * MS});
        VEC_PUSH(&p.parallels, (struct parallel_total){1, WORK, .imbalance_ns = 300 * MS});
        expect(&p, is_loaded ? NULL : "openmp_imbalance", 300);
    }
}

/* The first thread's wait and a second's, beside `others` more like the second. */
static void test_a_wait_is_idle_only_if_something_else_explains_its_time(void **state)
{
    static const struct {
        uint64_t cpu_ms[2];
        enum wait_kind kinds[2];
        uint32_t others;
        bool is_idle[2];
    } cases[] = {
        {{50, 0}, {WAIT_POLL, WAIT_CONDITION}, 0, {false, true}},  /* a server, and a helper */
        {{50, 0}, {WAIT_POLL, WAIT_SLEEP}, 0, {false, true}},      /* or a watchdog */
        {{10, 0}, {WAIT_SLEEP, WAIT_POLL}, 0, {false, true}},      /* or a listener */
        {{10, 200}, {WAIT_POLL, WAIT_CONDITION}, 2, {true, true}}, /* a pool that does the work */
        {{10, 0}, {WAIT_JOIN, WAIT_SLEEP}, 0, {true, false}},      /* the worker's wait counts */
        {{10, 0}, {WAIT_CONDITION, WAIT_READ}, 0, {true, false}},
        {{10, 0}, {WAIT_SLEEP, WAIT_READ}, 0, {false, false}},
        {{1, 1}, {WAIT_SLEEP, WAIT_SLEEP}, 2, {false, false}},   /* peers explain nothing */
        {{1, 2}, {WAIT_JOIN, WAIT_CONDITION}, 2, {true, false}}, /* one stands for its pool */
        {{2, 1}, {WAIT_CONDITION, WAIT_CONDITION}, 2, {false, true}},
        {{900, 0}, {WAIT_SLEEP, WAIT_MUTEX}, 2, {false, false}},
        {{900, 300}, {WAIT_BARRIER, WAIT_BARRIER}, 2, {false, false}},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct profile p = begin(2 + cases[i].others, 4);

        for (uint32_t thread = 0; thread < p.threads.count; thread++) {
            uint64_t cpu_ms = cases[i].cpu_ms[thread > 0];

            run_thread(&p, WORK, cpu_ms, 0);
            add_wait(&p, thread, thread ? WORK : MAIN, cases[i].kinds[thread > 0], 1000 - cpu_ms);
        }
        struct selection selection = select_samples(&p, (struct filter){0});
        struct wall_split split = wall_split_of(&selection);

        if (memcmp(split.is_idle, cases[i].is_idle, sizeof cases[i].is_idle) != 0)
            fail_msg("case %zu gives %d and %d", i, split.is_idle[0], split.is_idle[1]);
        wall_split_free(&split);
        selection_free(&selection);
        profile_free(&p);
    }
}

/* `hold` has no time of its own. Thread 1 waits in it for the lock that it took in thread 0. */
static void test_a_function_that_waits_for_a_second_lock_is_no_helper(void **state)
{
    (void)state;
    for (int takes_two = 0; takes_two < 2; takes_two++) {
        struct profile p = begin(2, 2);

        VEC_PUSH(&p.frames, (struct frame){HOLD, 0, 99});
        VEC_PUSH(&p.locations, (struct location){0, FUNCTIONS, 1, 99});
        VEC_PUSH(&p.stacks, (struct stack){MAIN, FUNCTIONS});
        add_wait(&p, 1, HOLD, WAIT_MUTEX, 900);
        if (takes_two)
            add_wait(&p, 0, OWN_FUNCTIONS, WAIT_MUTEX, 800);
        struct selection selection = select_samples(&p, (struct filter){0});
        struct table table = build_view("waits", (struct view_request){.selection = &selection}, 0);

        assert_true(reads(&table, 0, "caller", takes_two ? "hold" : "main"));
        table_free(&table);
        selection_free(&selection);
        profile_free(&p);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_waits_and_io_match_the_model),
        cmocka_unit_test(test_stacks_by_wall_time_match_the_model),
        cmocka_unit_test(test_only_a_holder_that_computes_little_is_said_to_sleep),
        cmocka_unit_test(test_waits_whose_holder_went_unrecorded_make_no_second_finding),
        cmocka_unit_test(test_slow_wakings_do_not_hide_a_lock),
        cmocka_unit_test(test_threads_that_take_turns_all_gain_from_idle_cpus),
        cmocka_unit_test(test_load_is_neither_crowding_nor_imbalance),
        cmocka_unit_test(test_a_thread_that_is_kept_from_its_cpu_is_no_openmp_imbalance),
        cmocka_unit_test(test_a_wait_is_idle_only_if_something_else_explains_its_time),
        cmocka_unit_test(test_a_function_that_waits_for_a_second_lock_is_no_helper),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
