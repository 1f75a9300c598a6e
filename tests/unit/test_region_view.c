/* From region records to their view, against a model that keeps every call. */
#include "common/stream/region_record.h"
#include "raw_fixture.h"
#include "tool/ingest/ingest.h"
#include "tool/result/validate.h"
#include "view_fixture.h"

#include <math.h>

/* The paths are a binary tree: path p lies inside p / 2, and 0 is outside all. */
enum { PATHS = 16, THREADS = 4, NS_PER_TICK = 2, MOST_CALLS = 1000 };

struct model {
    uint64_t seed;
    struct raw_region *nodes[THREADS][PATHS];
    uint64_t thread_ns[PATHS][THREADS], self_ns[PATHS];
    double call_ns[PATHS][MOST_CALLS];
    size_t calls[PATHS];
};

static void *add_record(struct raw_fixture *raw, enum raw_type type, size_t size, uint32_t owner)
{
    raw_frame frame = raw_frame_make(1, 0x100);
    void *record = lane_append(&raw->lane, &(struct lane_event){type, size, owner, &frame, 1});

    lane_commit(&raw->lane);
    return record;
}

static struct raw_region *add_node(struct raw_fixture *raw, uint32_t owner, uint32_t number,
                                   uint32_t parent, char name)
{
    struct raw_region *node = add_record(raw, RAW_REGION, sizeof *node + 8, owner);

    node->number = number;
    node->parent = parent;
    node->name_offset = sizeof *node;
    node->totals = node->earlier = RAW_NO_TOTALS;
    *(char *)(node + 1) = name;
    return node;
}

static void begin_stream(struct raw_fixture *raw)
{
    add_image(raw, 10, 1 << 24)->region_clock.ns_per_tick = NS_PER_TICK;
}

static struct profile ingested(const struct raw_fixture *raw)
{
    struct profile profile = {0};
    struct error error;

    ingest_run(raw->folder.file, raw->folder.run, &(struct ingest_options){0}, &profile);
    if (profile_validate(&profile, &error) < 0)
        fail_msg("%s", error.message);
    return profile;
}

/* Returns the call's ticks. */
static uint64_t make_call(struct raw_fixture *raw, struct model *model, uint32_t thread,
                          uint32_t path)
{
    struct raw_region **node = &model->nodes[thread][path];
    uint64_t ticks = 1 + random_below(&model->seed, 1000 << thread);

    if (!*node)
        *node = add_node(raw, thread + 1, thread * PATHS + path,
                         path > 1 ? thread * PATHS + path / 2 : 0, (char)('a' + path));
    model->self_ns[path] += ticks * NS_PER_TICK;
    for (uint32_t i = random_below(&model->seed, 4); i > 0 && 2 * path < PATHS; i--)
        ticks += make_call(raw, model, thread, 2 * path + random_below(&model->seed, 2));
    raw_totals_add(random_below(&model->seed, 3) ? &(*node)->totals : &(*node)->earlier,
                   &(struct raw_totals){.calls = 1,
                                        .ticks = ticks,
                                        .least = ticks,
                                        .greatest = ticks,
                                        .squares = (double)(ticks * ticks)});
    model->thread_ns[path][thread] += ticks * NS_PER_TICK;
    model->call_ns[path][model->calls[path]++] = (double)(ticks * NS_PER_TICK);
    return ticks;
}

static void check_row(const struct model *model, const struct table *table, size_t row)
{
    size_t path = (size_t)(*cell_at(table, row, "name").text - 'a'), calls = model->calls[path];
    double sum = 0, least = INFINITY, greatest = 0, scatter = 0;
    uint64_t slowest = 0, fastest = UINT64_MAX, threads = 0;

    for (size_t i = 0; i < calls; i++) {
        sum += model->call_ns[path][i];
        least = fmin(least, model->call_ns[path][i]);
        greatest = fmax(greatest, model->call_ns[path][i]);
    }
    for (size_t i = 0; i < calls; i++)
        scatter += pow(model->call_ns[path][i] - sum / (double)calls, 2);
    for (size_t i = 0; i < THREADS; i++) {
        uint64_t ns = model->thread_ns[path][i];
        threads += ns > 0;
        slowest = ns > slowest ? ns : slowest;
        fastest = ns && ns < fastest ? ns : fastest;
    }
    assert_int_equal(cell_at(table, row, "calls").whole, calls);
    assert_int_equal(cell_at(table, row, "total_wall_s").whole, sum);
    assert_int_equal(cell_at(table, row, "self_wall_s").whole, model->self_ns[path]);
    assert_int_equal(cell_at(table, row, "min_wall_s").whole, least);
    assert_int_equal(cell_at(table, row, "max_wall_s").whole, greatest);
    assert_float_equal(cell_at(table, row, "mean_wall_s").whole, sum / calls, 1);
    assert_float_equal(cell_at(table, row, "stddev_wall_s").whole, sqrt(scatter / calls), 1);
    assert_int_equal(cell_at(table, row, "threads").whole, threads);
    assert_int_equal(cell_at(table, row, "thread_max_wall_s").whole, slowest);
    assert_int_equal(cell_at(table, row, "thread_min_wall_s").whole, fastest);
    for (size_t depth = table->rows.items[row].depth + 1; depth-- > 0; path /= 2)
        assert_int_equal(*cell_at(table, row, "path").list[depth], 'a' + path);
    assert_int_equal(path, 0);
}

static void the_view_matches_the_model(void **state)
{
    struct raw_fixture *raw = *state;
    struct model *model = alloc_array(1, sizeof *model);
    size_t used = 0;

    begin_stream(raw);
    for (int i = 0; i < 30; i++)
        make_call(raw, model, random_below(&model->seed, THREADS), 1);
    struct profile profile = ingested(raw);
    struct selection selection = select_samples(&profile, (struct filter){0});
    struct table table = build_view("regions", (struct view_request){.selection = &selection}, 0);
    for (size_t path = 0; path < PATHS; path++)
        used += model->calls[path] > 0;
    assert_int_equal(table.rows.count, used);
    for (size_t row = 0; row < used; row++)
        check_row(model, &table, row);
    table_free(&table);
    selection_free(&selection);
    profile_free(&profile);
    free(model);
}

static void only_time_inside_leaves_the_parent(void **state)
{
    struct raw_fixture *raw = *state;

    begin_stream(raw);
    add_node(raw, 1, 2, 1, 'b')->totals =
        (struct raw_totals){.calls = 1, .ticks = 500, .outside_ticks = 470};
    add_node(raw, 1, 1, 0, 'a')->totals = (struct raw_totals){.calls = 1, .ticks = 100};
    add_node(raw, 1, 4, 3, 'c')->totals = (struct raw_totals){.calls = 1, .ticks = 9};
    struct profile profile = ingested(raw);
    const struct region_timer *timers = profile.region_timers.items;
    assert_int_equal(profile.region_timers.count, 4);
    assert_int_equal(timers[0].self_ns, 70 * NS_PER_TICK);
    assert_int_equal(timers[1].total_ns, 500 * NS_PER_TICK);
    assert_string_equal(profile.region_paths.items[timers[2].path].name,
                        "[region 3, not recorded]");
    assert_int_equal(timers[2].total_ns, 9 * NS_PER_TICK);
    profile_free(&profile);
}

/* Thread 2 is sampled in a/b. Thread 3 was there too, thread 4 only in a, and 5 in neither. */
static void borrowed_samples_keep_only_entered_regions(void **state)
{
    struct raw_fixture *raw = *state;
    static const uint32_t expected[] = {2, 2, 1, 0};
    uint32_t seen = 0;

    begin_stream(raw);
    for (uint32_t owner = 2; owner <= 5; owner++) {
        ((struct raw_thread *)add_record(raw, RAW_THREAD, sizeof(struct raw_thread), owner))
            ->cpu_ns = MS;
        if (owner <= 4)
            add_node(raw, owner, 10 * owner, 0, 'a');
        if (owner <= 3)
            add_node(raw, owner, 10 * owner + 1, 10 * owner, 'b');
    }
    struct raw_sample *taken = add_record(raw, RAW_SAMPLE, sizeof *taken, 2);
    taken->weight_ns = TICK_NS;
    taken->region = 21;
    struct profile profile = ingested(raw);
    VEC_EACH(sample, &profile.samples) {
        assert_int_equal(sample->region, expected[sample->thread % COUNT_OF(expected)]);
        seen++;
    }
    assert_int_equal(seen, COUNT_OF(expected));
    profile_free(&profile);
}

static void nonsense_gives_a_valid_profile(void **state)
{
    struct raw_fixture *raw = *state;
    const double rates[] = {1, 0, -1, NAN, INFINITY, 1e300};
    uint64_t seed = 1;

    for (size_t image = 0; image < COUNT_OF(rates); image++) {
        add_image(raw, 10, 1 << 24)->region_clock.ns_per_tick = rates[image];
        for (int i = 0; i < 200; i++) {
            struct raw_region *node =
                add_node(raw, 1 + random_below(&seed, 3), random_below(&seed, 40),
                         random_below(&seed, 40), (char)random_below(&seed, 4));
            for (char *byte = (char *)&node->start; byte < (char *)(node + 1); byte++)
                *byte = (char)(random_below(&seed, 3) ? 0 : random_bits(&seed));
            struct raw_sample *sample = add_record(raw, RAW_SAMPLE, sizeof *sample, 1);
            sample->region = random_below(&seed, 50);
        }
    }
    struct profile profile = ingested(raw);
    struct selection selection = select_samples(&profile, (struct filter){0});
    struct table table = build_view("regions", (struct view_request){.selection = &selection}, 0);
    assert_int_equal(table.rows.count, profile.region_paths.count);
    VEC_EACH(timer, &profile.region_timers)
        assert_true(timer->self_ns <= timer->total_ns);
    table_free(&table);
    selection_free(&selection);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RAW_TEST(the_view_matches_the_model),
        RAW_TEST(only_time_inside_leaves_the_parent),
        RAW_TEST(borrowed_samples_keep_only_entered_regions),
        RAW_TEST(nonsense_gives_a_valid_profile),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
