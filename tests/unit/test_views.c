/* Every view against a naive model, which spells out each sample's stack, on random profiles. */
#include "tool/views/summary.h"
#include "view_fixture.h"

enum { SEEDS = 150, MOST_FRAMES = 256 };

/* A sample that passes the filters. Frames run from the innermost out. */
struct spelled {
    struct sample sample;
    struct frame frames[MOST_FRAMES];
    uint32_t objects[MOST_FRAMES];
    size_t count;
};

struct trial {
    struct profile profile;
    struct filter filter;
    struct selection selection;
    uint32_t thread, process, function; /* what the filter names, or NONE */
    VEC(struct spelled) samples;
};

/* Every name is a letter and its record's index. */
static uint32_t index_in(const char *name)
{
    return (uint32_t)strtoul(name + 1, NULL, 10);
}

static void name_by_index(struct profile *p)
{
    for (size_t i = 0; i < p->functions.count; i++) {
        struct function *function = &p->functions.items[i];
        function->name = function->full_name = arena_format(&p->text, "f%zu", i);
    }
    for (size_t i = 0; i < p->objects.count; i++)
        p->objects.items[i].name = arena_format(&p->text, "o%zu", i);
    for (size_t i = 0; i < p->files.count; i++)
        p->files.items[i].path = arena_format(&p->text, "s%zu", i);
    for (size_t i = 0; i < p->threads.count; i++)
        p->threads.items[i].name = arena_format(&p->text, "t%zu", i);
    for (size_t i = 0; i < p->processes.count; i++)
        p->processes.items[i].name = arena_format(&p->text, "p%zu", i);
}

static void choose_filter(struct trial *trial, uint64_t seed)
{
    const struct profile *p = &trial->profile;

    trial->thread = random_below(&seed, 4) ? NONE : random_below(&seed, p->threads.count);
    trial->process = random_below(&seed, 4) ? NONE : random_below(&seed, p->processes.count);
    trial->function = random_below(&seed, 3) ? NONE : random_below(&seed, p->functions.count);
    if (trial->thread != NONE)
        VEC_PUSH(&trial->filter.threads, p->threads.items[trial->thread].name);
    if (trial->process != NONE)
        VEC_PUSH(&trial->filter.processes, p->processes.items[trial->process].name);
    if (trial->function != NONE)
        trial->filter.function = p->functions.items[trial->function].name;
    if (random_below(&seed, 4) == 0) {
        trial->filter.from_ns = p->samples.items[10].time_ns;
        trial->filter.to_ns = p->samples.items[90].time_ns;
    }
    trial->filter.no_inline = random_below(&seed, 3) == 0;
}

static void spell_sample(struct trial *trial, struct sample sample)
{
    const struct profile *p = &trial->profile;
    struct spelled spelled = {.sample = sample};
    bool has_function = trial->function == NONE;
    uint32_t process = sample.thread == NONE ? NONE : p->threads.items[sample.thread].process;

    for (uint32_t stack = sample.stack; stack != NONE; stack = p->stacks.items[stack].parent) {
        struct location at = p->locations.items[p->stacks.items[stack].location];
        for (uint32_t i = trial->filter.no_inline ? at.frame_count - 1 : 0; i < at.frame_count;
             i++) {
            spelled.objects[spelled.count] = at.object;
            spelled.frames[spelled.count++] = p->frames.items[at.first_frame + i];
            has_function |= p->frames.items[at.first_frame + i].function == trial->function;
        }
    }
    if (has_function && (trial->thread == NONE || sample.thread == trial->thread) &&
        (trial->process == NONE || process == trial->process) &&
        sample.time_ns >= trial->filter.from_ns &&
        (!trial->filter.to_ns || sample.time_ns < trial->filter.to_ns))
        VEC_PUSH(&trial->samples, spelled);
}

static void for_each_trial(void (*check)(const struct trial *trial))
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = {.profile = random_profile(seed, 2 + seed % 9, 1 + seed % 60, 150)};

        name_by_index(&trial.profile);
        choose_filter(&trial, ~seed);
        trial.selection = select_samples(&trial.profile, trial.filter);
        VEC_EACH(sample, &trial.profile.samples)
            spell_sample(&trial, *sample);
        check(&trial);
        VEC_FREE(&trial.samples);
        VEC_FREE(&trial.filter.threads);
        VEC_FREE(&trial.filter.processes);
        selection_free(&trial.selection);
        profile_free(&trial.profile);
    }
}

static struct table view_of(const struct trial *trial, const char *name, bool unfold)
{
    return build_view(name, (struct view_request){.selection = &trial->selection, .unfold = unfold},
                      0);
}

/* Whether a row stands for the frame at `at` in a sample. */
typedef bool row_test(const struct trial *trial, const struct table *table, size_t row,
                      const struct spelled *sample, size_t at);

static void check_row(const struct trial *trial, const struct table *table, size_t row,
                      row_test *stands_for)
{
    static const char *const keys[2][5] = {
        {"self_cpu_s", "self_user_s", "self_kernel_s", "self_estimated_s", "self_samples"},
        {"total_cpu_s", "total_user_s", "total_kernel_s", "total_estimated_s", "total_samples"},
    };

    for (int is_total = 0; is_total < 2; is_total++) {
        uint64_t sums[5] = {0};
        VEC_EACH(spelled, &trial->samples) {
            struct sample sample = spelled->sample;
            bool counts = false;

            for (size_t at = 0; at < (is_total ? spelled->count : 1); at++)
                counts = counts || stands_for(trial, table, row, spelled, at);
            if (!counts)
                continue;
            sums[0] += sample.weight_ns;
            sums[1] += !(sample.flags & SAMPLE_KERNEL) && sample.stack ? sample.weight_ns : 0;
            sums[2] += sample.flags & SAMPLE_KERNEL ? sample.weight_ns : 0;
            sums[3] += sample.flags & SAMPLE_ESTIMATE ? sample.weight_ns : 0;
            sums[4] += !(sample.flags & SAMPLE_DERIVED);
        }
        for (int i = 0; i < 5; i++)
            assert_int_equal(cell_at(table, row, keys[is_total][i]).whole, sums[i]);
    }
}

static uint64_t selected_ns(const struct trial *trial)
{
    uint64_t sum = 0;

    VEC_EACH(spelled, &trial->samples)
        sum += spelled->sample.weight_ns;
    return sum;
}

static uint64_t column_sum(const struct table *table, const char *key)
{
    uint64_t sum = 0;

    for (size_t row = 0; row < table->rows.count; row++)
        sum += (uint64_t)cell_at(table, row, key).whole;
    return sum;
}

/* Each row is right, and each frame of each sample has one row. */
static void check_flat_view(const struct trial *trial, const char *name, row_test *stands_for)
{
    struct table table = view_of(trial, name, false);

    for (size_t row = 0; row < table.rows.count; row++) {
        check_row(trial, &table, row, stands_for);
        assert_true(row == 0 || cell_at(&table, row - 1, "self_cpu_s").whole >=
                                    cell_at(&table, row, "self_cpu_s").whole);
    }
    for (size_t i = 0; i < trial->samples.count; i += 10) {
        for (size_t at = 0; at < trial->samples.items[i].count; at++) {
            size_t rows = 0;
            for (size_t row = 0; row < table.rows.count; row++)
                rows += stands_for(trial, &table, row, &trial->samples.items[i], at);
            assert_int_equal(rows, 1);
        }
    }
    assert_int_equal(column_sum(&table, "self_cpu_s"), selected_ns(trial));
    table_free(&table);
}

static uint32_t named(const struct table *table, size_t row)
{
    return index_in(cell_at(table, row, "name").text);
}

static bool is_function(const struct trial *trial, const struct table *table, size_t row,
                        const struct spelled *sample, size_t at)
{
    (void)trial;
    return sample->frames[at].function == named(table, row);
}

static bool is_line(const struct trial *trial, const struct table *table, size_t row,
                    const struct spelled *sample, size_t at)
{
    if (!is_function(trial, table, row, sample, at))
        return false;
    const char *file = cell_at(table, row, "file").text;
    return sample->frames[at].file == (*file ? index_in(file) : NONE) &&
           sample->frames[at].line == cell_at(table, row, "line").whole;
}

static bool is_object(const struct trial *trial, const struct table *table, size_t row,
                      const struct spelled *sample, size_t at)
{
    (void)trial;
    return sample->objects[at] == named(table, row);
}

static void check_flat_views(const struct trial *trial)
{
    check_flat_view(trial, "functions", is_function);
    check_flat_view(trial, "lines", is_line);
    check_flat_view(trial, "objects", is_object);
}

static bool is_call(const struct trial *trial, const struct table *table, size_t row,
                    const struct spelled *sample, size_t at)
{
    uint32_t parent = table->rows.items[row].parent;

    if (parent == NONE)
        return is_function(trial, table, row, sample, at);
    bool is_caller = strcmp(cell_at(table, row, "relation").text, "caller") == 0;
    return at + 1 < sample->count &&
           is_function(trial, table, is_caller ? parent : row, sample, at) &&
           is_function(trial, table, is_caller ? row : parent, sample, at + 1);
}

static void check_callers(const struct trial *trial)
{
    struct table table = view_of(trial, "callers", false);

    for (size_t row = 0; row < table.rows.count; row++)
        check_row(trial, &table, row, is_call);
    for (size_t i = 0; i < trial->samples.count; i += 10) {
        const struct spelled *sample = &trial->samples.items[i];
        for (size_t at = 0; at + 1 < sample->count; at++) {
            size_t rows = 0, as_caller = sample->frames[at].function == trial->function;
            size_t as_callee = sample->frames[at + 1].function == trial->function;

            for (size_t row = 0; row < table.rows.count; row++)
                rows += table.rows.items[row].depth == 1 && is_call(trial, &table, row, sample, at);
            assert_int_equal(rows, trial->function == NONE ? 1 : as_caller + as_callee);
        }
    }
    table_free(&table);
}

static bool is_path(const struct trial *trial, const struct table *table, size_t row,
                    const struct spelled *sample, size_t at)
{
    size_t root = sample->count - 1;

    while (trial->function != NONE && sample->frames[root].function != trial->function)
        root--;
    if (at + table->rows.items[row].depth != root)
        return false;
    for (; row != NONE; row = table->rows.items[row].parent)
        if (!is_function(trial, table, row, sample, at++))
            return false;
    return true;
}

/* The time of the rows that are `function`, and lie under no other such row. */
static int64_t outermost_total(const struct table *tree, uint32_t function)
{
    int64_t sum = 0;

    for (uint32_t row = 0; row < tree->rows.count; row++) {
        uint32_t above = tree->rows.items[row].parent;
        while (above != NONE && named(tree, above) != function)
            above = tree->rows.items[above].parent;
        if (above == NONE && named(tree, row) == function)
            sum += cell_at(tree, row, "total_cpu_s").whole;
    }
    return sum;
}

static int64_t self_total(const struct table *tree, uint32_t function)
{
    int64_t sum = 0;

    for (size_t row = 0; row < tree->rows.count; row++)
        sum += named(tree, row) == function ? cell_at(tree, row, "self_cpu_s").whole : 0;
    return sum;
}

static void check_calltree(const struct trial *trial)
{
    struct table whole = view_of(trial, "calltree", true);
    struct table folded = view_of(trial, "calltree", false);

    for (size_t row = 0; row < whole.rows.count; row++)
        check_row(trial, &whole, row, is_path);
    assert_int_equal(column_sum(&whole, "self_cpu_s"), selected_ns(trial));
    for (uint32_t function = 0; function < trial->profile.functions.count; function++) {
        assert_int_equal(outermost_total(&folded, function), outermost_total(&whole, function));
        assert_int_equal(self_total(&folded, function), self_total(&whole, function));
    }
    table_free(&whole);
    table_free(&folded);
}

static void check_tasks(const struct trial *trial, bool by_process)
{
    struct table table = view_of(trial, by_process ? "processes" : "threads", false);

    for (size_t row = 0; row < table.rows.count; row++) {
        uint32_t task = *cell_at(&table, row, "name").text == '[' ? NONE : named(&table, row);
        uint64_t attributed = 0, kernel = 0;

        VEC_EACH(spelled, &trial->samples) {
            struct sample sample = spelled->sample;
            if (by_process && sample.thread != NONE)
                sample.thread = trial->profile.threads.items[sample.thread].process;
            attributed += sample.thread == task && sample.stack ? sample.weight_ns : 0;
            kernel += sample.thread == task && sample.flags & SAMPLE_KERNEL ? sample.weight_ns : 0;
        }
        assert_int_equal(cell_at(&table, row, "attributed_cpu_s").whole, attributed);
        assert_int_equal(cell_at(&table, row, "kernel_s").whole, kernel);
    }
    assert_int_equal(column_sum(&table, "user_s") + column_sum(&table, "kernel_s") +
                         column_sum(&table, "other_s"),
                     selected_ns(trial));
    table_free(&table);
}

static void check_tasks_and_summary(const struct trial *trial)
{
    struct summary summary = summary_of(&trial->selection);
    uint64_t attributed = 0, samples = 0;

    check_tasks(trial, false);
    check_tasks(trial, true);
    VEC_EACH(spelled, &trial->samples) {
        attributed += spelled->frames[0].function ? spelled->sample.weight_ns : 0;
        samples += !(spelled->sample.flags & SAMPLE_DERIVED);
    }
    assert_int_equal(summary.attributed_ns, attributed);
    assert_int_equal(summary.sampled.samples, samples);
    if (!summary.is_filtered || summary.cpu_is_sum)
        assert_int_equal(summary.cpu_ns, selected_ns(trial));
}

/* A limited tree is the heaviest rows of the whole one, in the same order. */
static void check_limit(const struct trial *trial)
{
    struct view_request request = {.selection = &trial->selection};
    struct table whole = build_view("calltree", request, 0);
    request.needed_rows = 7;
    struct table part = build_view("calltree", request, 7);
    int64_t lightest_kept = INT64_MAX, heaviest_dropped = 0;
    size_t kept = 0;

    assert_int_equal(part.rows.count, whole.rows.count < 7 ? whole.rows.count : 7);
    assert_int_equal(part.rows.count + part.left_out, whole.rows.count);
    for (size_t row = 0; row < whole.rows.count; row++) {
        int64_t total = cell_at(&whole, row, "total_cpu_s").whole;

        if (kept < part.rows.count && cell_at(&part, kept, "total_cpu_s").whole == total &&
            part.rows.items[kept].depth == whole.rows.items[row].depth) {
            lightest_kept = total < lightest_kept ? total : lightest_kept;
            kept++;
        } else if (total > heaviest_dropped) {
            heaviest_dropped = total;
        }
    }
    assert_int_equal(kept, part.rows.count);
    assert_true(lightest_kept >= heaviest_dropped);
    table_free(&whole);
    table_free(&part);
}

#define TRIAL_TEST(name, check)    \
    static void name(void **state) \
    {                              \
        (void)state;               \
        for_each_trial(check);     \
    }

TRIAL_TEST(functions_lines_and_objects_match_the_model, check_flat_views)
TRIAL_TEST(callers_match_the_model, check_callers)
TRIAL_TEST(calltree_matches_the_model_and_folding_moves_no_time, check_calltree)
TRIAL_TEST(threads_processes_and_summary_match_the_model, check_tasks_and_summary)
TRIAL_TEST(a_limit_keeps_the_heaviest_rows, check_limit)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_lines_and_objects_match_the_model),
        cmocka_unit_test(callers_match_the_model),
        cmocka_unit_test(calltree_matches_the_model_and_folding_moves_no_time),
        cmocka_unit_test(threads_processes_and_summary_match_the_model),
        cmocka_unit_test(a_limit_keeps_the_heaviest_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
