/* The views of an MPI job: against a naive model on seeded jobs, and on planted ones. */
#include "tool/render/first_screen.h"
#include "tool/views/findings/findings.h"
#include "tool/views/lateness.h"
#include "view_fixture.h"

#define MS 1000000ULL

static const char *const call_names[] = {"MPI_Send", "MPI_Barrier", "MPI_Init", "MPI_Finalize"};

/* A thread and a process for each rank that is not missing, and one of each that is in no rank. */
static struct profile random_job(uint64_t seed, uint32_t size)
{
    struct profile p = random_profile(seed, 8, 40, 0);

    p.job.size = size;
    p.processes.count = p.threads.count = 1;
    p.threads.items[0].process = 0;
    for (uint32_t number = size; number-- > 0;) {
        bool is_missing = random_below(&seed, 5) == 0;

        if (!is_missing || number % 2)
            VEC_PUSH(&p.ranks, (struct rank){number, "node", -5, MS, (900 + number) * MS,
                                             is_missing ? RANK_MISSING : RANK_FINISHED});
        if (is_missing)
            continue;
        uint32_t thread = (uint32_t)p.threads.count;
        VEC_PUSH(&p.processes,
                 (struct process){7, 1, "app", "app", 0, 0, number, (uint32_t)p.ranks.count - 1});
        VEC_PUSH(&p.threads, (struct thread){thread, 7, "app", 0, 1000 * MS, 0, 0});
        for (uint32_t i = random_below(&seed, 9); i > 0; i--) {
            VEC_PUSH(&p.mpi_calls,
                     (struct mpi_call){thread, 1 + i % 3, call_names[random_below(&seed, 4)], i,
                                       random_below(&seed, 99 * MS), random_below(&seed, 999)});
            VEC_PUSH(&p.traffic, (struct traffic){number, random_below(&seed, size), i, 8ULL * i});
            if (p.region_paths.count > i)
                VEC_PUSH(&p.region_timers,
                         (struct region_timer){
                             .thread = thread, .path = i, .total_ns = random_below(&seed, MS)});
        }
    }
    add_random_samples(&seed, &p, 600);
    return p;
}

static bool is_of_rank(const struct profile *p, uint32_t thread, uint32_t number)
{
    uint32_t rank =
        thread == NONE ? NONE : p->processes.items[p->threads.items[thread].process].rank;

    return rank != NONE && p->ranks.items[rank].number == number;
}

static bool is_present(const struct profile *p, uint32_t number)
{
    for (uint32_t thread = 0; thread < p->threads.count; thread++)
        if (is_of_rank(p, thread, number))
            return true;
    return false;
}

struct trial {
    const struct profile *p;
    uint32_t first; /* the ranks from this one on are selected */
    struct table table;
    size_t row;
};

static union cell cell_of(const struct trial *trial, const char *key)
{
    return cell_at(&trial->table, trial->row, key);
}

static void check_spread(struct trial *trial, const char *name,
                         uint64_t (*time_of)(const struct trial *, uint32_t))
{
    uint64_t sum = 0, count = 0, least = UINT64_MAX, most = 0, at_least = 0, at_most = 0;
    struct arena *text = &trial->table.text;

    for (uint32_t number = trial->first; number < trial->p->job.size; number++) {
        if (!is_present(trial->p, number))
            continue;
        uint64_t ns = time_of(trial, number);
        if (ns < least)
            least = ns, at_least = number;
        if (ns > most || !count)
            most = ns, at_most = number;
        sum += ns, count++;
    }
    if (!count)
        return;
    assert_int_equal(cell_of(trial, arena_format(text, "rank_mean_%s_s", name)).whole, sum / count);
    assert_int_equal(cell_of(trial, arena_format(text, "rank_min_%s_s", name)).whole, least);
    assert_int_equal(cell_of(trial, arena_format(text, "rank_max_%s_s", name)).whole, most);
    assert_int_equal(cell_of(trial, arena_format(text, "min_%s_rank", name)).whole, at_least);
    assert_int_equal(cell_of(trial, arena_format(text, "max_%s_rank", name)).whole, at_most);
}

/* Texts are told apart by their addresses, which are made unique here. */
static void name_apart(struct profile *p)
{
    VEC_EACH(function, &p->functions)
        function->name = arena_string(&p->text, function->name);
    VEC_EACH(path, &p->region_paths)
        path->name = arena_string(&p->text, path->name);
    VEC_EACH(file, &p->files)
        file->path = arena_format(&p->text, "%zu.c", (size_t)(file - p->files.items));
}

static uint64_t sampled_time(const struct trial *trial, uint32_t number, size_t deepest)
{
    const struct profile *p = trial->p;
    const char *name = cell_of(trial, "name").text;
    uint64_t ns = 0;

    VEC_EACH(sample, &p->samples) {
        size_t depth = 0;
        bool holds = false;

        for (uint32_t at = sample->stack; at != NONE; at = p->stacks.items[at].parent) {
            const struct location *location = &p->locations.items[p->stacks.items[at].location];

            for (uint32_t i = 0; i < location->frame_count && depth++ < deepest; i++)
                holds |=
                    p->functions.items[p->frames.items[location->first_frame + i].function].name ==
                    name;
        }
        ns += holds && is_of_rank(p, sample->thread, number) ? sample->weight_ns : 0;
    }
    return ns;
}

static uint64_t self_time(const struct trial *trial, uint32_t number)
{
    return sampled_time(trial, number, 1);
}

static uint64_t total_time(const struct trial *trial, uint32_t number)
{
    return sampled_time(trial, number, SIZE_MAX);
}

static uint64_t region_time(const struct trial *trial, uint32_t number)
{
    VEC_EACH(timer, &trial->p->region_timers)
        if (is_of_rank(trial->p, timer->thread, number) &&
            trial->p->region_paths.items[timer->path].name == cell_of(trial, "name").text)
            return timer->total_ns;
    return 0;
}

static uint64_t site_time(const struct trial *trial, uint32_t number)
{
    const struct profile *p = trial->p;
    uint64_t ns = 0;

    VEC_EACH(call, &p->mpi_calls) {
        struct frame at = p->frames.items[p->locations.items[call->location].first_frame];

        if (is_of_rank(p, call->thread, number) && call->name == cell_of(trial, "call").text &&
            p->functions.items[at.function].name == cell_of(trial, "caller").text &&
            at.line == cell_of(trial, "line").whole &&
            strcmp(at.file == NONE ? "" : p->files.items[at.file].path,
                   cell_of(trial, "file").text) == 0)
            ns += call->wall_ns;
    }
    return ns;
}

static void check_function(struct trial *trial)
{
    check_spread(trial, "self_cpu", self_time);
    check_spread(trial, "total_cpu", total_time);
}

static void check_region(struct trial *trial)
{
    check_spread(trial, "wall", region_time);
}

static void check_site(struct trial *trial)
{
    check_spread(trial, "wall", site_time);
}

static void check_rank(struct trial *trial)
{
    uint32_t number = trial->first + (uint32_t)trial->row;
    uint64_t mpi_ns = 0, calls = 0, bytes = 0;

    assert_int_equal(trial->table.rows.count, trial->p->job.size - trial->first);
    assert_int_equal(cell_of(trial, "rank").whole, number);
    if (!is_present(trial->p, number)) {
        assert_string_equal(cell_of(trial, "state").text, "missing");
        assert_true(cell_is_absent(cell_of(trial, "useful_s")));
        return;
    }
    VEC_EACH(call, &trial->p->mpi_calls) {
        if (!is_of_rank(trial->p, call->thread, number))
            continue;
        mpi_ns += call->name == call_names[0] || call->name == call_names[1] ? call->wall_ns : 0;
        calls += call->calls, bytes += call->bytes;
    }
    assert_int_equal(cell_of(trial, "mpi_s").whole, mpi_ns);
    assert_int_equal(cell_of(trial, "useful_s").whole, (899 + number) * MS - mpi_ns);
    assert_int_equal(cell_of(trial, "cpu_s").whole, number);
    assert_int_equal(cell_of(trial, "calls").whole, calls);
    assert_int_equal(cell_of(trial, "message_bytes").whole, bytes);
}

static void check_pair(struct trial *trial)
{
    uint64_t messages = 0;

    VEC_EACH(pair, &trial->p->traffic)
        if (pair->sender == cell_of(trial, "sender").whole &&
            pair->receiver == cell_of(trial, "receiver").whole)
            messages += pair->messages;
    assert_true(cell_of(trial, "sender").whole >= trial->first);
    assert_int_equal(cell_of(trial, "messages").whole, messages);
    assert_int_equal(cell_of(trial, "message_bytes").whole, 8 * messages);
}

static void test_views_agree_with_a_naive_model(void **state)
{
    static const struct {
        const char *view;
        void (*check)(struct trial *trial);
    } checks[] = {{"functions", check_function},
                  {"regions", check_region},
                  {"mpi", check_site},
                  {"ranks", check_rank},
                  {"traffic", check_pair}};
    size_t rows[COUNT_OF(checks)] = {0};

    (void)state;
    for (uint32_t seed = 0; seed < 40; seed++) {
        struct profile p = random_job(seed, 1 + seed % 13);
        struct trial trial = {.p = &p, .first = seed % 2 ? p.job.size / 2 : 0};
        struct filter filter = {0};

        name_apart(&p);
        if (trial.first)
            VEC_PUSH(&filter.ranks, arena_format(&p.text, "%u-", trial.first));
        struct selection selection = select_samples(&p, filter);
        for (size_t i = 0; i < COUNT_OF(checks); i++) {
            trial.table =
                build_view(checks[i].view, (struct view_request){.selection = &selection}, 0);
            for (trial.row = 0; trial.row < trial.table.rows.count; trial.row++, rows[i]++)
                checks[i].check(&trial);
            table_free(&trial.table);
        }
        selection_free(&selection);
        VEC_FREE(&filter.ranks);
        profile_free(&p);
    }
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        assert_true(rows[i] > 10);
}

static void test_rank_lists(void **state)
{
    static const char *const bad[] = {
        "", "a", "1,", "-1", "3-2", "1-2-3", "8", "8-", "2-8", " 1", "99999999999999999999"};
    bool chosen[8] = {0};
    struct error error;

    (void)state;
    assert_int_equal(rank_numbers_parse("0,2-3,6-", chosen, 8, &error), 0);
    assert_memory_equal(chosen, ((bool[]){1, 0, 1, 1, 0, 0, 1, 1}), sizeof chosen);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(rank_numbers_parse(bad[i], chosen, 8, &error), -1);
    assert_int_equal(rank_numbers_parse("0-", chosen, 0, &error), -1);
}

/* Its ranks run for a second. Stack 0 is in `solve`, and stack 1 in `poll`. */
static struct profile empty_job(uint32_t size, uint32_t cpus)
{
    struct profile p = {
        .run = {.host = "node", .wall_ns = 1000 * MS, .cpus = cpus, .ending = ENDING_EXITED},
        .job = {.size = size, .library = "MPI"}};

    VEC_PUSH(&p.objects, (struct object){"app", "/app", "", OBJECT_SYMBOLS});
    for (uint32_t i = 0; i < 2; i++) {
        const char *name = i ? "poll" : "solve";
        VEC_PUSH(&p.functions, (struct function){name, name, name, 0, NONE, 0, FUNCTION_NAMED});
        VEC_PUSH(&p.frames, (struct frame){i, NONE, 0});
        VEC_PUSH(&p.locations, (struct location){0, i, 1, i});
        VEC_PUSH(&p.stacks, (struct stack){NONE, i});
    }
    return p;
}

static void add_thread(struct profile *p, uint64_t computing_ms, uint64_t mpi_ms)
{
    uint32_t thread = (uint32_t)p->threads.count;

    VEC_PUSH(&p->threads, (struct thread){(uint32_t)p->processes.count - 1, (int32_t)thread, "app",
                                          0, 1000 * MS, 0, 0});
    VEC_PUSH(&p->samples, (struct sample){MS, computing_ms * MS, 0, thread, 0, 0});
    VEC_PUSH(&p->samples, (struct sample){MS, mpi_ms * MS, 1, thread, SAMPLE_MPI, 0});
    if (mpi_ms)
        VEC_PUSH(&p->mpi_calls, (struct mpi_call){thread, 0, "MPI_Recv", 1, mpi_ms * MS, 0});
}

static void add_rank(struct profile *p, uint64_t computing_ms, uint64_t mpi_ms)
{
    uint32_t number = (uint32_t)p->ranks.count;

    VEC_PUSH(&p->ranks, (struct rank){number, "node", 0, 0, 1000 * MS, RANK_FINISHED});
    VEC_PUSH(&p->processes,
             (struct process){(int32_t)number, 1, "app", "app", 0, 1000 * MS, 0, number});
    add_thread(p, computing_ms, mpi_ms);
}

/* Frees the profile. Both lists end with NULL. */
static void check_screen(struct profile *p, const char *const *said, const char *const *unsaid)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    first_screen_print(out, p, "run.sonde");
    fclose(out);
    for (; *said; said++)
        if (!strstr(text, *said))
            fail_msg("no '%s' in\n%s", *said, text);
    for (; *unsaid; unsaid++)
        if (strstr(text, *unsaid))
            fail_msg("'%s' in\n%s", *unsaid, text);
    free(text);
    profile_free(p);
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void test_a_late_rank_among_many_and_the_missing_ones(void **state)
{
    struct profile p = empty_job(4096, 4096);

    (void)state;
    for (uint32_t i = 0; i < 4090; i++)
        add_rank(&p, i == 77 ? 800 : 400, i == 77 ? 200 : 600);
    p.ranks.items[5].state = RANK_MISSING;
    check_screen(&p,
                 WORDS("load balance 0.50 x communication efficiency 0.80 = efficiency 0.40",
                       "Finding  Rank 77 is late", "400 ms more CPU", "in solve",
                       "rank 0 waits 600 ms in MPI_Recv, called by solve",
                       "ranks 5, 4090-4095 left no data"),
                 WORDS("poll", "Sharing"));
}

static void test_taking_turns_on_a_cpu_is_not_lateness(void **state)
{
    struct profile p = empty_job(2, 1);

    (void)state;
    add_rank(&p, 400, 100);
    add_rank(&p, 400, 500);
    check_screen(&p, WORDS("Sharing", "no rank is"), WORDS("is late,", "Waiting", "Missing"));
}

static void test_a_rank_that_is_late_off_its_cpu_gets_only_the_cause_that_was_seen(void **state)
{
    static const char *const causes[] = {"waits 600 ms for a CPU", "blocked for 600 ms in fsync"};

    (void)state;
    for (size_t is_blocked = 0; is_blocked < 2; is_blocked++) {
        struct profile p = empty_job(2, 2);

        add_rank(&p, 300, 700);
        add_rank(&p, 300, 100);
        VEC_PUSH(&p.thread_times,
                 (struct thread_time){1, .user_ns = 400 * MS, .blocked_ns = is_blocked * 600 * MS,
                                      .queued_ns = !is_blocked * 600 * MS});
        if (is_blocked)
            VEC_PUSH(&p.waits, (struct wait_total){1, 0, NONE, WAIT_SYNC, "fsync", "", 1, 0,
                                                   .wall_ns = 600 * MS, .blocked_ns = 600 * MS});
        struct selection selection = select_samples(&p, (struct filter){0});
        struct findings findings = findings_of(&selection);

        assert_int_equal(findings.list.count, 1);
        assert_non_null(strstr(findings.list.items[0].text, causes[is_blocked]));
        assert_null(strstr(findings.list.items[0].text, causes[!is_blocked]));
        findings_free(&findings);
        selection_free(&selection);
        profile_free(&p);
    }
}

static void test_other_programs_on_the_cpus_are_named(void **state)
{
    struct profile p = empty_job(2, 2);

    (void)state;
    for (uint32_t i = 0; i < 2; i++) {
        add_rank(&p, 300, 100);
        VEC_PUSH(&p.thread_times, (struct thread_time){i, 300 * MS, 0, 100 * MS, 0, 600 * MS});
    }
    check_screen(&p, WORDS("Sharing", "a CPU for 60% of the time"), WORDS("take turns"));
}

static void test_only_a_rank_with_samples_is_untimed(void **state)
{
    struct profile p = empty_job(2, 2);

    (void)state;
    add_rank(&p, 400, 0);
    size_t samples = p.samples.count;
    add_rank(&p, 0, 0);
    p.samples.count = samples;
    p.ranks.items[0].state = p.ranks.items[1].state = RANK_UNMEASURED;
    check_screen(&p, WORDS("Untimed  rank 0 gave"), WORDS("0-1"));
}

static void test_a_rank_that_is_done_early_waits_in_finalize(void **state)
{
    struct profile p = empty_job(2, 2);

    (void)state;
    add_rank(&p, 1000, 0);
    add_rank(&p, 200, 0);
    p.ranks.items[1].finalize_ns = 200 * MS;
    VEC_PUSH(&p.mpi_calls, (struct mpi_call){1, NONE, "MPI_Finalize", 1, 900 * MS, 0});
    check_screen(&p, WORDS("load balance 0.60", "rank 1 waits 800 ms in MPI_Finalize\n"),
                 WORDS("Cut off"));
}

static void test_useful_time_with_threads(void **state)
{
    static const uint64_t useful_ms[] = {700, 900, 700, 400, 100};
    struct profile p = empty_job(5, 16);

    (void)state;
    add_rank(&p, 700, 300); /* a worker beside the one that calls MPI */
    add_thread(&p, 650, 0);
    add_rank(&p, 900, 0); /* a communication thread */
    add_thread(&p, 0, 1000);
    add_rank(&p, 0, 200); /* two callers side by side */
    add_thread(&p, 0, 400);
    add_rank(&p, 0, 200); /* one after the other */
    add_thread(&p, 0, 400);
    VEC_LAST(&p.threads)->start_ns = VEC_LAST(&p.threads)[-1].end_ns = 500 * MS;
    add_rank(&p, 100, 900); /* killed inside a call */
    p.mpi_calls.count--;
    VEC_LAST(&p.ranks)->state = RANK_ENDED_EARLY;

    struct selection selection = select_samples(&p, (struct filter){0});
    struct balance balance = balance_of(&selection);
    for (size_t i = 0; i < COUNT_OF(useful_ms); i++)
        assert_in_range(balance.times[i].useful_ns, useful_ms[i] * MS - 1, useful_ms[i] * MS + 1);
    balance_free(&balance);
    selection_free(&selection);
    profile_free(&p);
}

static void test_the_matrix_bins_many_ranks(void **state)
{
    struct profile p = empty_job(4096, 1);

    (void)state;
    for (uint32_t i = 0; i < 4096; i++)
        VEC_PUSH(&p.traffic, (struct traffic){i, (i + 1) % 4096, 1, 1000});
    struct selection selection = select_samples(&p, (struct filter){0});
    struct table table =
        build_view("traffic", (struct view_request){.selection = &selection, .is_text = true}, 0);
    assert_int_equal(table.rows.count, 8);
    assert_string_equal(cell_at(&table, 7, "From \\ to").text, "3584-4095");
    assert_string_equal(cell_at(&table, 7, "3584-").text, " 511k");
    assert_string_equal(cell_at(&table, 7, "   0-").text, "1.00k");
    assert_string_equal(cell_at(&table, 7, " 512-").text, "    .");
    table_free(&table);
    selection_free(&selection);
    profile_free(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_views_agree_with_a_naive_model),
        cmocka_unit_test(test_rank_lists),
        cmocka_unit_test(test_a_late_rank_among_many_and_the_missing_ones),
        cmocka_unit_test(test_taking_turns_on_a_cpu_is_not_lateness),
        cmocka_unit_test(test_a_rank_that_is_late_off_its_cpu_gets_only_the_cause_that_was_seen),
        cmocka_unit_test(test_other_programs_on_the_cpus_are_named),
        cmocka_unit_test(test_only_a_rank_with_samples_is_untimed),
        cmocka_unit_test(test_a_rank_that_is_done_early_waits_in_finalize),
        cmocka_unit_test(test_useful_time_with_threads),
        cmocka_unit_test(test_the_matrix_bins_many_ranks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
