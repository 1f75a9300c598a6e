#include "common/base/alloc.h"
#include "tool/diff/print.h"
#include "tool/render/number.h"
#include "tool/render/words.h"

#include <math.h>

static void print_key(const struct terminal *terminal, const struct changes *changes)
{
    char *key = NULL;

    if (changes->is_exact)
        return;
    words_append(&key, "Change is B less A in self %s time. Within Noise, it may be chance.",
                 changes->is_of_regions ? "wall" : "CPU");
    if (changes->shared_ratio > 0)
        words_append(&key,
                     " Most functions moved by %+.0f%% together, as when the machine's speed "
                     "changes; 'shared' marks those that did no more than that.",
                     100 * (changes->shared_ratio - 1));
    terminal_field(terminal, "Key", COLOUR_FAINT, key);
    free(key);
}

void print_changes(const struct terminal *terminal, const struct changes *changes, size_t limit)
{
    struct table table = {0};

    fputc('\n', terminal->out);
    if (!changes->rows.count || changes->rows.items[0].judgement != JUDGED_REAL)
        fprintf(terminal->out, "No %s %s.\n", changes->is_of_regions ? "region" : "function",
                changes->is_exact ? "differs" : "stands out from the noise");
    changes_tabulate_notable(changes, limit, &table);
    if (!table.rows.count) {
        table_free(&table);
        return;
    }
    if (changes->is_exact && changes->is_of_regions)
        fputs("Calls of regions:\n", terminal->out);
    render_text(terminal, &table);
    if (table.left_out)
        terminal_print(terminal, COLOUR_FAINT, "%s more row%s; --limit 0 shows all.\n",
                       number_count(table.left_out).text, table.left_out == 1 ? "" : "s");
    fputc('\n', terminal->out);
    print_key(terminal, changes);
    render_text_sources(terminal, &table);
    table_free(&table);
}

static const struct profile *profile_of(const struct diff_report *report, enum side side)
{
    return report->input.runs[side]->profile;
}

static void print_total(const struct terminal *terminal, const char *label, bool is_count,
                        uint64_t a, uint64_t b)
{
    struct number_text (*spell)(uint64_t) = is_count ? number_count : number_duration;
    char *text = NULL;

    words_append(&text, "%s -> %s: %c%s", spell(a).text, spell(b).text, b < a ? '-' : '+',
                 spell(b < a ? a - b : b - a).text);
    if (a)
        words_append(&text, " (%+.1f%%)", 100 * ((double)b / (double)a - 1));
    terminal_field(terminal, label, COLOUR_STRONG, text);
    free(text);
}

static void print_heading(const struct terminal *terminal, const struct diff_report *report,
                          const struct changes *functions)
{
    for (enum side side = 0; side < SIDES; side++) {
        char *text = alloc_format("%s:", report->paths[side]);

        VEC_EACH(argument, &profile_of(report, side)->run.arguments)
            words_append(&text, " %s", *argument);
        terminal_field(terminal, side == SIDE_A ? "A" : "B", COLOUR_STRONG, text);
        free(text);
    }
    if (functions->is_exact)
        terminal_field(terminal, "Metric", COLOUR_STRONG,
                       measure_info(report->input.measure)->name);
    else
        print_total(terminal, "Wall", false, profile_of(report, SIDE_A)->run.wall_ns,
                    profile_of(report, SIDE_B)->run.wall_ns);
    print_total(terminal, functions->is_exact ? "Total" : "CPU", functions->is_exact,
                (uint64_t)functions->sum[SIDE_A], (uint64_t)functions->sum[SIDE_B]);
}

static void print_json(FILE *out, const struct diff_report *report, const struct changes *functions,
                       const struct table *table)
{
    bool exact = functions->is_exact;
    enum column_type type = exact ? COLUMN_COUNT : COLUMN_SECONDS;
    const int64_t *sum = functions->sum;
    const struct json_figure figures[] = {
        {"metric", COLUMN_TEXT,
         cell_text(exact ? measure_info(report->input.measure)->name : "cpu")},
        {"a_file", COLUMN_TEXT, cell_text(report->paths[SIDE_A])},
        {"b_file", COLUMN_TEXT, cell_text(report->paths[SIDE_B])},
        {exact ? "a" : "a_s", type, {.whole = sum[SIDE_A]}},
        {exact ? "b" : "b_s", type, {.whole = sum[SIDE_B]}},
        {exact ? "change" : "change_s", type, {.whole = sum[SIDE_B] - sum[SIDE_A]}},
        {"a_wall_s", COLUMN_SECONDS,
         exact ? CELL_ABSENT : cell_whole(profile_of(report, SIDE_A)->run.wall_ns)},
        {"b_wall_s", COLUMN_SECONDS,
         exact ? CELL_ABSENT : cell_whole(profile_of(report, SIDE_B)->run.wall_ns)},
        {"shared_ratio",
         COLUMN_REAL,
         {.real = functions->shared_ratio > 0 ? functions->shared_ratio : NAN}},
        {0},
    };

    render_json_figures(out, table, figures);
}

void print_diff(FILE *out, const struct diff_report *report)
{
    struct changes functions = changes_by_function(&report->input);
    struct changes regions = changes_by_region(&report->input);
    struct table table = {0};

    if (report->format == FORMAT_TEXT) {
        struct terminal terminal = terminal_open(out);

        print_heading(&terminal, report, &functions);
        if (report->shows_functions)
            print_changes(&terminal, &functions, report->limit);
        if (report->shows_regions && regions.rows.count)
            print_changes(&terminal, &regions, report->limit);
        else if (!report->shows_functions)
            fputs("\nNeither result has regions.\n", out);
    } else {
        changes_tabulate(report->shows_functions ? &functions : &regions, report->limit, &table);
        if (report->shows_functions && report->shows_regions) {
            table.annex = alloc_array(1, sizeof *table.annex);
            changes_tabulate(&regions, report->limit, table.annex);
        }
        table.view = "diff";
        if (report->format == FORMAT_JSON)
            print_json(out, report, &functions, &table);
        else
            render_csv(out, &table);
    }
    table_free(&table);
    changes_free(&functions);
    changes_free(&regions);
}
