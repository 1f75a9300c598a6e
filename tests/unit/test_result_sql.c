/* The SQL views of a result, against sums taken sample by sample. */
#include "result_fixture.h"
#include "tool/result/totals.h"

#include <math.h>

/* The one number that the query gives; 0 for no row. */
__attribute__((format(printf, 2, 3))) static double query(sqlite3 *db, const char *format, ...)
{
    sqlite3_stmt *statement;
    va_list arguments;

    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(db));
    int status = sqlite3_step(statement);
    assert_true(status == SQLITE_ROW || status == SQLITE_DONE);
    double value = sqlite3_column_double(statement, 0);
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return value;
}

#define assert_ns(seconds, ns) assert_int_equal(llround((seconds)*1e9), ns)

static sqlite3 *save_and_open(const struct profile *profile)
{
    sqlite3 *db;

    save_afresh(profile, RESULT);
    assert_int_equal(sqlite3_open_v2(RESULT, &db, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    return db;
}

/* How many frames lie between the leaf and the function's innermost one; NONE if it has none. */
static uint32_t depth_of(const struct profile *p, uint32_t stack, uint32_t function)
{
    for (uint32_t depth = 0; stack != NONE; stack = p->stacks.items[stack].parent) {
        const struct location *location = &p->locations.items[p->stacks.items[stack].location];
        for (uint32_t k = 0; k < location->frame_count; k++, depth++) {
            if (p->frames.items[location->first_frame + k].function == function)
                return depth;
        }
    }
    return NONE;
}

static void check_function(sqlite3 *db, const struct profile *profile, uint32_t id)
{
    uint64_t self = 0, kernel = 0, total = 0, samples = 0;

    VEC_EACH(sample, &profile->samples) {
        uint32_t depth = depth_of(profile, sample->stack, id);
        total += depth != NONE ? sample->weight_ns : 0;
        self += depth == 0 ? sample->weight_ns : 0;
        kernel += depth == 0 && sample->flags & SAMPLE_KERNEL ? sample->weight_ns : 0;
        samples += depth == 0 && !(sample->flags & SAMPLE_DERIVED);
    }
    assert_ns(query(db, "SELECT self_cpu_s FROM functions WHERE id = %u", id), self);
    assert_ns(query(db, "SELECT self_kernel_s FROM functions WHERE id = %u", id), kernel);
    assert_ns(query(db, "SELECT total_cpu_s FROM functions WHERE id = %u", id), total);
    assert_int_equal(query(db, "SELECT samples FROM functions WHERE id = %u", id), samples);
    assert_ns(query(db, "SELECT total(self_cpu_s) FROM lines WHERE function_id = %u", id), self);
    assert_ns(query(db, "SELECT total(self_cpu_s) FROM calltree WHERE function_id = %u", id), self);
    if (id == 0)
        assert_ns(query(db, "SELECT cpu_s - attributed_cpu_s FROM run"), self);
}

static void check_thread(sqlite3 *db, const struct profile *profile, uint32_t id)
{
    uint64_t sampled = 0;

    VEC_EACH(sample, &profile->samples)
        sampled += sample->thread == id ? sample->weight_ns : 0;
    assert_ns(query(db, "SELECT sampled_cpu_s FROM threads WHERE id = %u", id), sampled);
}

static void check_sums(sqlite3 *db, uint64_t cpu_ns)
{
    assert_ns(query(db, "SELECT total(cpu_s) FROM stacks"), cpu_ns);
    assert_ns(query(db, "SELECT total(self_cpu_s) FROM objects"), cpu_ns);
    assert_ns(query(db, "SELECT total(self_cpu_s + omitted_cpu_s) FROM calltree"), cpu_ns);
    assert_ns(query(db, "SELECT total(total_cpu_s) FROM calltree WHERE parent_id IS NULL"), cpu_ns);
}

static void test_views_agree_with_the_samples(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct profile profile = random_profile(seed, 2 + seed * 2, 1 + seed * 20, seed * 50);
        sqlite3 *db = save_and_open(&profile);
        for (uint32_t i = 0; i < profile.functions.count; i++)
            check_function(db, &profile, i);
        for (uint32_t i = 0; i < profile.threads.count; i++)
            check_thread(db, &profile, i);
        check_sums(db, profile.run.cpu_ns);
        assert_int_equal(query(db, "SELECT count(*) FROM processes"), profile.processes.count);
        assert_int_equal(query(db, "SELECT count(*) FROM dropped"), profile.drops.count);
        assert_int_equal(query(db, "SELECT count(*) FROM notes"), profile.notes.count);
        sqlite3_close(db);
        profile_free(&profile);
    }
}

static void test_a_huge_call_tree_is_cut_and_still_adds_up(void **state)
{
    struct profile profile = random_profile(1, 300, 20000, 20000);
    sqlite3 *db = save_and_open(&profile);

    (void)state;
    assert_in_range(query(db, "SELECT count(parent_id) FROM calltree"), 200, TOTALS_MOST_CALLS);
    assert_true(query(db, "SELECT total(omitted_cpu_s) FROM calltree") > 0);
    check_sums(db, profile.run.cpu_ns);
    sqlite3_close(db);
    profile_free(&profile);
}

static void test_a_stack_runs_from_the_root_in_plain_text(void **state)
{
    static const char *const names[] = {"main", "caf\xe9", "\033[2J"};
    struct profile profile = {0};

    (void)state;
    VEC_PUSH(&profile.objects, (struct object){0});
    VEC_PUSH(&profile.processes, (struct process){.rank = NONE});
    VEC_PUSH(&profile.threads, (struct thread){0});
    for (uint32_t i = 0; i < 3; i++) {
        VEC_PUSH(&profile.functions, (struct function){.name = names[i], .file = NONE});
        VEC_PUSH(&profile.frames, (struct frame){2 - i, NONE, 0});
    }
    VEC_PUSH(&profile.locations, (struct location){.first_frame = 2, .frame_count = 1});
    VEC_PUSH(&profile.locations, (struct location){.first_frame = 0, .frame_count = 2});
    VEC_PUSH(&profile.stacks, (struct stack){NONE, 0});
    VEC_PUSH(&profile.stacks, (struct stack){0, 1});
    VEC_PUSH(&profile.samples, (struct sample){.weight_ns = 5, .stack = 1});
    sqlite3 *db = save_and_open(&profile);
    assert_ns(query(db, "SELECT cpu_s FROM stacks WHERE stack = 'main;caf\xc3\xa9;\\x1b[2J'"), 5);
    sqlite3_close(db);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_views_agree_with_the_samples),
        FOLDER_TEST(test_a_huge_call_tree_is_cut_and_still_adds_up),
        FOLDER_TEST(test_a_stack_runs_from_the_root_in_plain_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
