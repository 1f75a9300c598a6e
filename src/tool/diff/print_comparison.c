#include "common/base/alloc.h"
#include "tool/diff/markdown.h"
#include "tool/diff/print.h"
#include "tool/render/number.h"
#include "tool/render/words.h"

#include <math.h>

static const struct {
    const char *key, *words;
} gauges[] = {
    [GAUGE_WALL] = {"wall", "wall time"},
    [GAUGE_CPU] = {"cpu", "CPU time"},
    [GAUGE_INSTRUCTIONS] = {"instructions", "instructions"},
    [GAUGE_UNQUEUED] = {"unqueued", "wall time less waits for a CPU"},
};

static bool counts(const struct comparison *comparison)
{
    return comparison->options.gauge == GAUGE_INSTRUCTIONS;
}

static uint64_t median_of(const struct comparison *comparison, enum side side)
{
    return (uint64_t)llround(series_median(&comparison->amounts[side]));
}

static struct number_text median_text(const struct comparison *comparison, enum side side)
{
    return (counts(comparison) ? number_count : number_fine_duration)(median_of(comparison, side));
}

static char *verdict_sentence(const struct comparison *comparison)
{
    double threshold = comparison->options.threshold_percent;

    if (comparison->verdict == VERDICT_SLOWER)
        return alloc_format("B is slower than A by more than %g%%.", threshold);
    if (comparison->verdict == VERDICT_NOT_SLOWER)
        return comparison->ratio.high < 1
                   ? alloc_string("B is not slower than A: it is faster.")
                   : alloc_format("B is not slower than A by more than %g%%.", threshold);
    if (isinf(comparison->ratio.high))
        return alloc_format("Undecided: a verdict needs %zu pairs or more. Raise --budget.",
                            series_least_count());
    return alloc_format("Undecided: B may or may not be more than %g%% slower. Raise --budget%s.",
                        threshold, counts(comparison) ? "" : ", or try --metric instructions");
}

static char *ratio_sentence(const struct comparison *comparison)
{
    struct interval ratio = comparison->ratio;
    size_t pairs = comparison->ratios.sorted.count;
    char *text = alloc_format("B/A = %.3f", ratio.middle);

    if (comparison->is_exact)
        words_append(&text, " (the counts repeat exactly)");
    else if (isfinite(ratio.high))
        words_append(&text, " (95%% interval %.3f to %.3f)", ratio.low, ratio.high);
    words_append(&text, " in %s, from %zu pair%s of runs in %.1f s.",
                 gauges[comparison->options.gauge].words, pairs, pairs == 1 ? "" : "s",
                 comparison->elapsed_s);
    return text;
}

static void print_text(FILE *out, const struct comparison *comparison, size_t limit)
{
    struct terminal terminal = terminal_open(out);
    char *verdict = verdict_sentence(comparison), *ratio = ratio_sentence(comparison);

    for (enum side side = 0; side < SIDES; side++) {
        char *text = alloc_format("%s  (median %s)", comparison->shown_lines[side],
                                  median_text(comparison, side).text);

        terminal_field(&terminal, side == SIDE_A ? "A" : "B", COLOUR_STRONG, text);
        free(text);
    }
    terminal_field(&terminal, "Ratio", COLOUR_STRONG, ratio);
    terminal_field(&terminal, "Verdict",
                   comparison->verdict == VERDICT_NOT_SLOWER ? COLOUR_STRONG : COLOUR_HOT, verdict);
    if (comparison->functions.run_count)
        print_changes(&terminal, &comparison->functions, limit);
    free(verdict);
    free(ratio);
}

static void print_markdown(FILE *out, const struct comparison *comparison,
                           const struct table *table)
{
    char *verdict = verdict_sentence(comparison), *ratio = ratio_sentence(comparison);

    fprintf(out, "**%s**\n\n%s\n\n", verdict, ratio);
    for (enum side side = 0; side < SIDES; side++) {
        fprintf(out, "- %c: ", 'A' + side);
        markdown_code(out, comparison->shown_lines[side]);
        fprintf(out, " (median %s)\n", median_text(comparison, side).text);
    }
    if (table->rows.count) {
        fputc('\n', out);
        markdown_table(out, table);
    }
    free(verdict);
    free(ratio);
}

static void print_json(FILE *out, const struct comparison *comparison, const struct table *table)
{
    static const char *const verdicts[] = {"undecided", "not_slower", "slower"};
    const struct comparison_options *options = &comparison->options;
    struct interval ratio = comparison->ratio;
    enum column_type type = counts(comparison) ? COLUMN_COUNT : COLUMN_SECONDS;
    const struct json_figure figures[] = {
        {"verdict", COLUMN_TEXT, cell_text(verdicts[comparison->verdict])},
        {"metric", COLUMN_TEXT, cell_text(gauges[options->gauge].key)},
        {"ratio", COLUMN_REAL, {.real = ratio.middle}},
        {"ratio_low", COLUMN_REAL, {.real = isfinite(ratio.high) ? ratio.low : NAN}},
        {"ratio_high", COLUMN_REAL, {.real = ratio.high}},
        {"exact", COLUMN_FLAG, cell_whole(comparison->is_exact)},
        {"threshold_percent", COLUMN_REAL, {.real = options->threshold_percent}},
        {"pairs", COLUMN_COUNT, cell_whole(comparison->ratios.sorted.count)},
        {"elapsed_s", COLUMN_SECONDS, {.whole = llround(comparison->elapsed_s * 1e9)}},
        {"a_command", COLUMN_TEXT, cell_text(comparison->shown_lines[SIDE_A])},
        {"b_command", COLUMN_TEXT, cell_text(comparison->shown_lines[SIDE_B])},
        {counts(comparison) ? "a" : "a_s", type, cell_whole(median_of(comparison, SIDE_A))},
        {counts(comparison) ? "b" : "b_s", type, cell_whole(median_of(comparison, SIDE_B))},
        {0},
    };

    render_json_figures(out, table, figures);
}

void print_comparison(FILE *out, enum comparison_format format, size_t limit,
                      const struct comparison *comparison)
{
    struct table table = {0};

    if (comparison->functions.run_count && format == COMPARISON_JSON)
        changes_tabulate(&comparison->functions, limit, &table);
    if (format == COMPARISON_MARKDOWN)
        changes_tabulate_notable(&comparison->functions, limit, &table);
    table.view = "compare";
    if (format == COMPARISON_TEXT)
        print_text(out, comparison, limit);
    else if (format == COMPARISON_JSON)
        print_json(out, comparison, &table);
    else
        print_markdown(out, comparison, &table);
    table_free(&table);
}
