/* The `roofline` view. A loop's own counts are set against its own time: neither has inner loops
 * or callees in it. */
#include "common/base/alloc.h"
#include "tool/result/work.h"
#include "tool/views/columns.h"
#include "tool/views/concurrency.h"
#include "tool/views/limits.h"
#include "tool/views/view.h"

#include <math.h>

enum {
    HOT_PERCENT = 1,    /* of the time, or of the FLOPs in loops */
    LEAST_SAMPLES = 25, /* with fewer, a rate is uncertain by over a fifth */
    MOST_HARMLESS_HZ = 2000,
};

enum {
    PERCENT,
    GFLOPS,
    GBYTES,
    BYTES_A_FLOP,
    THREADS,
    OF_LIMIT,
    LIMIT_TEXT,
    BOUND,
    LIMIT,
    LIMIT_GFLOPS,
    WIDTH_PEAK,
    WIDEST_PEAK,
    PRECISION,
    VECTOR_BITS,
    FLOPS,
    BYTES,
    SECONDS,
    SAMPLES,
    IDENTITY,
    LAST_LINE,
};

static const struct column columns[] = {
    [PERCENT] = {"self_percent", "Self", COLUMN_PERCENT, SOURCE_SAMPLED, false},
    [GFLOPS] = {"gflop_per_s", "GFLOP/s", COLUMN_REAL, SOURCE_SAMPLED, false},
    [GBYTES] = {"gbyte_per_s", "GB/s", COLUMN_REAL, SOURCE_SAMPLED, true},
    [BYTES_A_FLOP] = {"bytes_per_flop", "B/FLOP", COLUMN_REAL, SOURCE_EXACT, false},
    [THREADS] = {"threads", "Threads", COLUMN_REAL, SOURCE_SAMPLED, false},
    [OF_LIMIT] = {"percent_of_limit", "Reached", COLUMN_PERCENT, SOURCE_SAMPLED, false},
    [LIMIT_TEXT] = {NULL, "Limit", COLUMN_TEXT, SOURCE_ESTIMATE, false},
    [BOUND] = {"bound", NULL, COLUMN_TEXT, SOURCE_ESTIMATE, false},
    [LIMIT] = {"limit", NULL, COLUMN_TEXT, SOURCE_ESTIMATE, false},
    [LIMIT_GFLOPS] = {"limit_gflop_per_s", NULL, COLUMN_REAL, SOURCE_TIMED, false},
    [WIDTH_PEAK] = {"width_peak_gflop_per_s", NULL, COLUMN_REAL, SOURCE_TIMED, false},
    [WIDEST_PEAK] = {"peak_gflop_per_s", NULL, COLUMN_REAL, SOURCE_TIMED, false},
    [PRECISION] = {"precision", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [VECTOR_BITS] = {"vector_bits", NULL, COLUMN_ID, SOURCE_EXACT, false},
    [FLOPS] = {"flops", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
    [BYTES] = {"accessed_bytes", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
    [SECONDS] = {"self_cpu_s", NULL, COLUMN_SECONDS, SOURCE_SAMPLED, false},
    [SAMPLES] = {"self_samples", NULL, COLUMN_COUNT, SOURCE_SAMPLED, false},
    [IDENTITY] = {"loop", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [LAST_LINE] = {"last_line", NULL, COLUMN_ID, SOURCE_EXACT, false},
};

/* Says why a loop is not judged, for programs and for people. */
static void excuse(union cell *row, const char *key, const char *words)
{
    row[BOUND] = cell_text(key);
    row[LIMIT_TEXT] = cell_text(words);
}

/* People get three digits: a sampled rate has no more. */
static union cell cell_rate(const struct view_request *request, double rate)
{
    double scale = request->is_text && rate > 0 ? pow(10, 2 - floor(log10(rate))) : 0;

    return (union cell){.real = scale > 0 ? round(rate * scale) / scale : rate};
}

static const char *limit_words(struct table *table, const struct limit *limit)
{
    const char *name = roof_kind_name(limit->kind);

    if (limit->kind >= ROOF_L1)
        return name;
    return limit->vector_bits ? arena_format(&table->text, "%s %u-bit", name, limit->vector_bits)
                              : arena_format(&table->text, "%s scalar", name);
}

static void fill_limit(struct table *table, union cell *row, const struct limit *limit, double rate)
{
    row[PRECISION] = cell_text(roof_kind_name(limit->precision));
    row[VECTOR_BITS] = limit->vector_bits ? cell_whole(limit->vector_bits) : CELL_ABSENT;
    row[WIDTH_PEAK].real = limit->width_peak;
    row[WIDEST_PEAK].real = limit->widest_peak;
    if (limit->is_exceeded) {
        excuse(row, "above_roofs", "(above all roofs)");
        return;
    }
    row[BOUND] = cell_text(limit->kind >= ROOF_L1 ? "bandwidth" : "compute");
    row[LIMIT] = cell_text(roof_kind_name(limit->kind));
    row[LIMIT_TEXT] = cell_text(limit_words(table, limit));
    row[LIMIT_GFLOPS].real = limit->rate;
    row[OF_LIMIT].real = 100 * rate / limit->rate;
}

static void fill_rates(const struct view_request *request, struct table *table, union cell *row,
                       const struct loop *loop, double threads)
{
    struct cost time = loop->time.self;
    double elapsed_ns = (double)time.ns / threads;
    double rate = (double)loop_work_flops(&loop->own) / elapsed_ns;

    row[THREADS].real = threads;
    row[GBYTES] = cell_rate(request, (double)loop_work_bytes(&loop->own) / elapsed_ns);
    if (rate == 0) {
        excuse(row, "no_flops", "(no FLOPs)");
        return;
    }
    row[GFLOPS] = cell_rate(request, rate);
    if (time.kernel_ns > time.ns / 2) {
        excuse(row, "kernel", "(kernel time)");
        return;
    }
    struct limit limit = limits_find(request->selection->profile, &loop->own, rate, threads);
    fill_limit(table, row, &limit, rate);
}

static void fill_loop(const struct view_request *request, struct table *table, union cell *row,
                      const struct loop *loop, double threads)
{
    const struct profile *profile = request->selection->profile;
    uint64_t flops = loop_work_flops(&loop->own), bytes = loop_work_bytes(&loop->own);
    struct cost time = loop->time.self;

    row[PERCENT] = cell_percent(time.ns, request->selection->total.ns);
    row[SECONDS] = cell_whole(time.ns);
    row[SAMPLES] = cell_whole(time.samples);
    row[IDENTITY] = cell_text(loop_identity(profile, loop, &table->text));
    row[LAST_LINE] = loop->last_line ? cell_whole(loop->last_line) : CELL_ABSENT;
    if (!loop->own.of[COUNT_INSTRUCTIONS]) {
        excuse(row, "not_counted", "(not counted)");
        return;
    }
    row[FLOPS] = cell_whole(flops);
    row[BYTES] = cell_whole(bytes);
    if (flops)
        row[BYTES_A_FLOP] = cell_rate(request, (double)bytes / (double)flops);
    if (profile->run.counting != COUNTING_WHOLE)
        excuse(row, "incomplete", "(counts lacking)");
    else if (time.samples < LEAST_SAMPLES || !time.ns)
        excuse(row, "few_samples", "(few samples)");
    else
        fill_rates(request, table, row, loop, threads);
}

static const char *make_legend(const struct profile *profile, struct table *table)
{
    const char *bandwidths = "";

    for (enum roof_kind level = ROOF_L1; level <= ROOF_MEMORY; level++) {
        double rate = limits_roof(profile, level, ANY_WIDTH, 1);

        if (rate > 0)
            bandwidths = arena_format(&table->text, "%s%s%s %.0f", bandwidths,
                                      *bandwidths ? ", " : "", roof_kind_name(level), rate);
    }
    return arena_format(&table->text,
                        "Bytes are those that the code loads and stores, not DRAM traffic. The "
                        "limit is the nearest roof above the loop's rate. One thread's roofs: "
                        "double %.0f, single %.0f GFLOP/s; %s GB/s.",
                        limits_roof(profile, ROOF_DOUBLE, ANY_WIDTH, 1),
                        limits_roof(profile, ROOF_SINGLE, ANY_WIDTH, 1), bandwidths);
}

/* Says why the selection has no roofline, or returns NULL. */
static const char *obstacle(const struct selection *selection)
{
    if (!selection->profile->roofs.count)
        return "This result holds no roofline; 'sonde roofline' makes one that does.";
    if (!is_counted(selection->profile))
        return "The second run could not be counted; 'sonde count' says why.";
    if (filter_picks_threads(&selection->filter) || filter_cuts_threads(&selection->filter))
        return "A roofline takes no filters: its two runs match only as wholes.";
    return NULL;
}

static bool is_hot(uint64_t part, uint64_t all)
{
    return part && part >= all / 100 * HOT_PERCENT;
}

void view_roofline(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    uint64_t all_flops = 0;
    bool is_parallel = false, lacks_samples = false;

    table_add_columns(table, columns, COUNT_OF(columns));
    size_t place = columns_add_place(table, "Loop");
    table->sort_column = SECONDS;
    table->annex = alloc_array(1, sizeof *table->annex);
    view_build("roofs", request, table->annex);
    table->if_empty = obstacle(selection);
    if (table->if_empty)
        return;
    table->if_empty = "No loop was hot enough to judge; a longer run may have some.";
    table->legend = make_legend(selection->profile, table);
    struct loop_list list = loop_list_make(selection);
    double *threads = concurrency_by_holder(selection->profile);
    VEC_EACH(loop, &list.loops)
        all_flops += loop_work_flops(&loop->own);
    VEC_EACH(loop, &list.loops) {
        uint64_t flops = loop_work_flops(&loop->own);

        if (!is_hot(loop->time.self.ns, selection->total.ns) && !is_hot(flops, all_flops) &&
            !(flops && loop->time.self.samples >= LEAST_SAMPLES))
            continue;
        union cell *row = table_add_row(table, NONE);
        fill_loop(request, table, row, loop, threads[loop->holder]);
        columns_fill_place(table, row + place, selection->profile, loop->place);
        row[place + PLACE_TEXT] = cell_text(loop_lines_text(selection->profile, loop, table));
        lacks_samples |= flops && loop->time.self.samples < LEAST_SAMPLES;
        is_parallel |= threads[loop->holder] > 1;
    }
    if (selection->profile->run.asked_hz > MOST_HARMLESS_HZ)
        table->legend = arena_format(
            &table->text, "%s Sampling at %u Hz slows a loop, so these rates may be too low.",
            table->legend, selection->profile->run.asked_hz);
    else if (lacks_samples)
        table->legend = arena_format(
            &table->text, "%s A longer run, or a higher -F, judges more loops.", table->legend);
    if (!is_parallel)
        table->columns.items[THREADS].title = NULL;
    free(threads);
    loop_list_free(&list);
}
