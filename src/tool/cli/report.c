/* sonde report: one view of a result. */
#include "tool/cli/reading.h"
#include "tool/render/first_screen.h"
#include "tool/render/render.h"
#include "tool/render/words.h"
#include "tool/views/view.h"
#include "tool/views/wall_selection.h"

#include <string.h>

enum { USUAL_TEXT_ROWS = 40 };

static const char summary_view[] = "summary";
static const char *const view_names[] = {
#define VIEW(name, help) #name,
#include "tool/views/views.def"
#undef VIEW
    summary_view,
    NULL,
};

struct report {
    const char *view;
    enum format format;
    uint64_t limit;
    enum metric metric;
};

static bool parse_report(const struct invocation *invocation, struct report *report)
{
    int view = 0, format = FORMAT_TEXT, metric = METRIC_CPU;

    if (!option_choice(invocation, "view", view_names, &view) ||
        !option_choice(invocation, "format", format_names, &format) ||
        !option_choice(invocation, "metric", metric_names, &metric))
        return false;
    *report = (struct report){view_names[view], (enum format)format,
                              format == FORMAT_TEXT ? USUAL_TEXT_ROWS : 0, (enum metric)metric};
    if (metric != METRIC_CPU && strcmp(report->view, "calltree") != 0 &&
        strcmp(report->view, "callers") != 0) {
        command_usage_error(invocation, "--metric %s needs --view calltree or --view callers",
                            metric_names[metric]);
        return false;
    }
    return option_number(invocation, "limit", 0, UINT32_MAX, &report->limit);
}

static int choose_order(const struct invocation *invocation, struct table *table)
{
    const char *name = option_value(invocation, "sort");
    char *keys = NULL;

    if (!name)
        return 0;
    table->sort_column = table_find_column(table, name);
    if (table->sort_column != NONE)
        return 0;
    VEC_EACH(column, &table->columns)
        if (column->key)
            words_append(&keys, "%s%s", keys ? ", " : "", column->key);
    int status = command_usage_error(invocation, "the %s view has no column '%s'; --sort takes %s",
                                     table->view, name, keys);
    free(keys);
    return status;
}

/* The heading is of `selection`, and the rows are of `weighed`. */
static int print_table(const struct invocation *invocation, const struct report *report,
                       const struct selection *selection, const struct selection *weighed)
{
    struct view_request request = {
        .selection = weighed,
        .is_text = report->format == FORMAT_TEXT,
        .is_sorted = option_value(invocation, "sort") != NULL,
        .unfold = option_value(invocation, "unfold") != NULL,
        .abridge = report->format == FORMAT_TEXT && report->limit,
        .needed_rows = option_value(invocation, "sort") ? 0 : report->limit,
    };
    struct summary summary = summary_of(selection);
    struct table table = {0};

    /* For programs, the summary view is the summary over the first screen's table. */
    view_build(report->view == summary_view ? view_names[0] : report->view, &request, &table);
    table.view = report->view;
    int status = choose_order(invocation, &table);
    if (status == 0) {
        table_arrange(&table, report->limit);
        render_report(stdout, report->format, &table, &summary);
    }
    table_free(&table);
    return status;
}

static int print_by_metric(const struct invocation *invocation, const struct report *report,
                           const struct selection *selection)
{
    struct wall_selection wall;
    struct error error;

    if (report->metric == METRIC_CPU)
        return print_table(invocation, report, selection, selection);
    if (wall_selection_make(selection, report->metric, &wall, &error) < 0)
        return command_fail(invocation, "%s", error.message);
    int status = print_table(invocation, report, selection, &wall.selection);
    wall_selection_free(&wall);
    return status;
}

static int run_report(const struct invocation *invocation)
{
    struct report report;
    struct reading reading;

    if (invocation->operand_count > 1)
        return command_usage_error(invocation, "report reads one result, but '%s' follows '%s'",
                                   invocation->operands[1], invocation->operands[0]);
    if (!parse_report(invocation, &report))
        return STATUS_USAGE;
    int status = reading_open(invocation, invocation->operands[0], &reading);
    if (status != 0)
        return status;
    if (report.view == summary_view && report.format == FORMAT_TEXT)
        first_screen_print_selection(stdout, &reading.selection, reading.path);
    else
        status = print_by_metric(invocation, &report, &reading.selection);
    reading_close(&reading);
    return status;
}

static const struct command_option options[] = {
    {"view", 0, "VIEW", "what to show (default: functions)"},
    {"format", 0, "FORMAT", "text (the default), json or csv"},
    {"limit", 'n', "N", "at most N rows, or all with 0 (default: 40 as text,\nelse all)"},
    {"sort", 0, "COLUMN", "order by a column: its title, or its key in JSON"},
    {"metric", 0, "TIME", "for calltree and callers: cpu (the default), wall\nor blocked"},
    READING_FILTER_OPTIONS,
    {"function", 0, "NAME", "only samples with this function on the stack"},
    {"no-inline", 0, NULL, "count inlined code as the function that holds it"},
    {"unfold", 0, NULL, "in the call tree, show every level of recursion"},
    {0},
};

#define VIEW(name, help) "  " #name ": " help "\n"
static const char details[] =
    "Without FILE, it reads the newest *.sonde file in this folder.\n\nViews:\n"
#include "tool/views/views.def"
    "  summary: the screen that 'sonde record' printed\n"
    "\nExamples:\n"
    "  sonde report --sort total\n"
    "  sonde report --view callers --function memcpy\n"
    "  sonde report --view calltree --metric wall\n"
    "  sonde report --region solve\n"
    "  sonde report --rank 0,4-7 --outside-mpi\n"
    "  sonde report --view lines --thread 'worker*' --time 2:5\n"
    "  sonde report run.sonde --view threads --format csv\n";
#undef VIEW

const struct command command_report = {
    .name = "report",
    .summary = "show where a recorded run's time went",
    .operands = "[FILE]",
    .details = details,
    .options = options,
    .run = run_report,
};
