/* Merging profiles: a merge is the sum of its parts, on one clock. */
#include "view_fixture.h"

#include "tool/result/merge.h"
#include "tool/result/schema.h"
#include "tool/result/validate.h"

enum { PARTS = 4, SEEDS = 25 };
#define MS 1000000LL

/* Parts of one seed share their code. */
static struct profile rank_part(uint64_t seed, uint32_t number)
{
    struct profile part = random_profile(seed, 12, 60, 150 + 20 * number);

    part.job = (struct job){.size = PARTS};
    part.run.start_unix_ns = part.run.start_clock_ns = 1000 * MS;
    part.run.host = "near";
    part.ranks.count = part.traffic.count = 0;
    VEC_PUSH(&part.ranks, (struct rank){.number = number, .host = "near"});
    VEC_EACH(process, &part.processes)
        process->rank = 0;
    return part;
}

static struct profile merged(const struct profile *parts, size_t count)
{
    struct profile whole = {0};
    struct merge *merge = merge_begin(&whole);
    struct error error;

    for (size_t i = 0; i < count; i++)
        if (merge_add(merge, &parts[i], "part", &error))
            fail_msg("%s", error.message);
    merge_finish(merge);
    if (profile_validate(&whole, &error))
        fail_msg("%s", error.message);
    return whole;
}

static void free_all(struct profile *parts, size_t count, struct profile *whole)
{
    for (size_t i = 0; i < count; i++)
        profile_free(&parts[i]);
    profile_free(whole);
}

static const struct stored_table *table_at(size_t offset)
{
    const struct stored_table *table = profile_tables;

    while (table->name && table->offset != offset)
        table++;
    assert_non_null(table->name);
    return table;
}

/* What a record says, with each index replaced by what it refers to. */
static uint64_t meaning(const struct profile *profile, const struct stored_table *table,
                        int64_t index)
{
    uint64_t hash = 1;

    if (index < 0)
        return 0;
    const char *record = stored_records(table, profile).items + index * table->record_size;
    for (const struct stored_column *column = table->columns; column->name; column++) {
        const char *text;
        bool is_detail = column->role == ROLE_DETAIL || column->role == ROLE_SOURCE;
        uint64_t value = is_detail ? 0 : (uint64_t)column_get(column, record);

        if (column->role == ROLE_RUN_START) {
            for (int64_t i = 0; i < column_get(column + 1, record); i++)
                hash = hash_number(hash + meaning(profile, table_at(column->other), value + i));
            continue;
        }
        if (column->role == ROLE_ORDINAL || column->kind == STORED_INDEX)
            value = meaning(profile, table_at(column->other),
                            (int64_t)value - (column->role == ROLE_ORDINAL));
        if (value && (column->kind == STORED_TEXT || column->kind == STORED_BYTES)) {
            memcpy(&text, record + column->offset, sizeof text);
            value = hash_bytes(text, column->kind == STORED_TEXT ? strlen(text) : 1);
        }
        hash = hash_number(hash + value);
    }
    return hash;
}

static uint64_t sum_of_meanings(const struct profile *profile, const struct stored_table *table)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < stored_records(table, profile).count; i++)
        sum += meaning(profile, table, (int64_t)i);
    return sum;
}

static int64_t sum_of_column(const struct profile *profile, const char *view, const char *key)
{
    struct selection selection = select_samples(profile, (struct filter){0});
    struct table table = build_view(view, (struct view_request){.selection = &selection}, 0);
    size_t column = table_find_column(&table, key);
    int64_t sum = 0;

    for (size_t row = 0; column != NONE && row < table.rows.count; row++)
        if (!cell_is_absent(table_cells(&table, row)[column]))
            sum += table_cells(&table, row)[column].whole;
    table_free(&table);
    selection_free(&selection);
    return sum;
}

static void assert_views_add_up(const struct profile *parts, const struct profile *whole)
{
    static const char *const views[] = {
#define VIEW(name, help) #name,
#include "tool/views/views.def"
#undef VIEW
    };
    static const char *const keys[] = {"self_cpu_s", "cpu_s", "samples", "calls", "bytes"};

    assert_int_equal(sum_of_column(whole, "functions", "self_cpu_s"), whole->run.cpu_ns);
    for (size_t view = 0; view < COUNT_OF(views); view++) {
        /* These describe machine code, and the random profiles have only random bytes. */
        if (strcmp(views[view], "loops") == 0 || strcmp(views[view], "roofline") == 0)
            continue;
        for (size_t key = 0; key < COUNT_OF(keys); key++) {
            int64_t sum = 0;

            for (size_t i = 0; i < PARTS; i++)
                sum += sum_of_column(&parts[i], views[view], keys[key]);
            if (sum != sum_of_column(whole, views[view], keys[key]))
                fail_msg("%s of %s is not the parts' sum", keys[key], views[view]);
        }
    }
}

static void a_merge_is_the_sum_of_its_parts(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct profile parts[PARTS];

        for (uint32_t i = 0; i < PARTS; i++) {
            parts[i] = rank_part(2 * seed + i % 2, PARTS - 1 - i);
            VEC_EACH(process, &parts[i].processes)
                process->cpu_ns %= 1000 * MS;
            VEC_EACH(thread, &parts[i].threads)
                thread->cpu_ns %= 1000 * MS;
        }
        struct profile whole = merged(parts, PARTS);
        for (const struct stored_table *table = profile_tables; table->name; table++) {
            uint64_t sum = 0;

            for (size_t i = 0; i < PARTS && table->merging == MERGE_APPEND; i++)
                sum += sum_of_meanings(&parts[i], table);
            if (table->merging == MERGE_APPEND && sum != sum_of_meanings(&whole, table))
                fail_msg("%s differs with seed %d", table->name, (int)seed);
        }
        assert_true(whole.stacks.count <= parts[0].stacks.count + parts[1].stacks.count);
        assert_true(whole.code.count <= parts[0].code.count + parts[1].code.count);
        assert_views_add_up(parts, &whole);
        free_all(parts, PARTS, &whole);
    }
}

static void every_table_can_be_merged_as_described(void **state)
{
    (void)state;
    for (const struct stored_table *table = profile_tables; table->name; table++) {
        assert_true(table->shape != TABLE_SINGLE || table->merging == MERGE_RUN);
        for (const struct stored_column *column = table->columns; column->name; column++) {
            if (!strcmp(column->name, "time_ns") || !strcmp(column->name, "start_ns") ||
                !strcmp(column->name, "end_ns"))
                assert_int_equal(column->role, ROLE_MOMENT);
            if (column->role == ROLE_MOMENT)
                assert_int_equal(table->merging, MERGE_APPEND);
            if (column->role == ROLE_RUN_START)
                assert_int_equal(table_at(column->other)->merging, MERGE_OWNED);
            else if (column->kind == STORED_INDEX && table->merging == MERGE_UNIFY)
                assert_true(table_at(column->other) <= table);
        }
    }
}

/* Rank 1 starts 300 ms before rank 0, and they leave MPI_Init 2 ms apart. */
static void check_clocks(int64_t real_lead_ns, int64_t error_ns)
{
    const int64_t offset_ns = 7000000 * MS;
    struct profile parts[] = {rank_part(1, 1), rank_part(1, 0)};

    parts[0].run.host = "far";
    parts[0].run.start_unix_ns += real_lead_ns - 300 * MS;
    parts[0].run.start_clock_ns += offset_ns - 300 * MS;
    parts[0].ranks.items[0].init_ns = 402 * MS;
    parts[1].ranks.items[0].init_ns = 100 * MS;
    struct profile whole = merged(parts, 2);
    assert_int_equal(whole.ranks.items[0].clock_offset_ns, 0);
    assert_int_equal(whole.ranks.items[1].clock_offset_ns, offset_ns + error_ns);
    assert_int_equal(whole.ranks.items[0].init_ns, 400 * MS + error_ns);
    assert_int_equal(whole.ranks.items[1].init_ns, 402 * MS);
    assert_int_equal(VEC_LAST(&whole.samples)->time_ns,
                     VEC_LAST(&parts[1].samples)->time_ns + 300 * MS + error_ns);
    assert_int_equal(whole.run.start_unix_ns, 700 * MS - error_ns);
    free_all(parts, 2, &whole);
}

static void real_time_is_trusted_unless_init_belies_it(void **state)
{
    (void)state;
    check_clocks(0, 0);
    check_clocks(90000 * MS, 2 * MS);
    check_clocks(-500 * MS, 2 * MS);
}

static void a_function_known_only_by_symbol_joins_its_source(void **state)
{
    struct profile parts[] = {rank_part(3, 0), rank_part(3, 1)};

    (void)state;
    uint32_t holder = profile_holder(&parts[0], 1);
    for (int i = 0; i < 2; i++) {
        VEC_PUSH(&parts[i].files, (struct source_file){.path = "malloc.c"});
        parts[i].functions.items[holder].kind = FUNCTION_NAMED;
        parts[i].functions.items[holder].name = i ? "__libc_malloc" : "malloc";
        parts[i].functions.items[holder].file = i ? (uint32_t)parts[i].files.count - 1 : NONE;
    }
    struct profile whole = merged(parts, 2);
    assert_int_equal(whole.functions.count, parts[0].functions.count);
    VEC_EACH(function, &whole.functions)
        assert_string_not_equal(function->name, "malloc");
    free_all(parts, 2, &whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merge_is_the_sum_of_its_parts),
        cmocka_unit_test(every_table_can_be_merged_as_described),
        cmocka_unit_test(real_time_is_trusted_unless_init_belies_it),
        cmocka_unit_test(a_function_known_only_by_symbol_joins_its_source),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
