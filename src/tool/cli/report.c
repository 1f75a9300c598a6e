/* sonde report: one view of a result. */
#include "common/base/nearest.h"
#include "tool/cli/messages.h"
#include "tool/cli/reading.h"
#include "tool/render/first_screen.h"
#include "tool/render/render.h"
#include "tool/render/words.h"
#include "tool/views/view.h"
#include "tool/views/wall_selection.h"

#include <string.h>
#include <unistd.h>

enum { USUAL_TEXT_ROWS = 40 };

static const char summary_view[] = "summary";
static const char *const view_names[] = {
#define VIEW(name, help) #name,
#include "tool/views/views.def"
#undef VIEW
    summary_view,
    NULL,
};
static const char *const view_meanings[] = {
#define VIEW(name, help) help,
#include "tool/views/views.def"
#undef VIEW
    "the screen that 'sonde record' printed",
};

struct report {
    const char *view;
    enum format format;
    uint64_t limit;
    enum metric metric;
};

static bool parse_report(const struct invocation *invocation, struct report *report)
{
    int view = option_choice(invocation, "view", 0);
    int format = option_choice(invocation, "format", FORMAT_TEXT);
    int metric = option_choice(invocation, "metric", METRIC_CPU);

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
    struct nearest nearest = {.typed = name};
    char *keys = NULL;

    if (!name)
        return 0;
    table->sort_column = table_find_column(table, name);
    if (table->sort_column != NONE)
        return 0;
    VEC_EACH(column, &table->columns) {
        if (column->key) {
            words_append(&keys, "%s%s", keys ? ", " : "", column->key);
            nearest_offer(&nearest, column->key);
        }
    }
    if (nearest.count)
        words_append(&keys, "; did you mean '%s'?", nearest.names[0]);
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

static bool is_view_and_no_file(const char *operand)
{
    for (const char *const *name = view_names; *name; name++)
        if (strcmp(*name, operand) == 0)
            return access(operand, F_OK) != 0;
    return false;
}

static int run(const struct invocation *invocation)
{
    struct report report;
    struct reading reading;

    for (char **operand = invocation->operands; *operand; operand++)
        if (is_view_and_no_file(*operand))
            return command_usage_error(invocation, "there is no file '%s'; did you mean --view %s?",
                                       *operand, *operand);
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
    {"view", 0, "VIEW", "what to show", .usual = "functions", .choices = view_names,
     .meanings = view_meanings},
    FORMAT_OPTION(format_names),
    LIMIT_OPTION(40),
    {"sort", 0, "COLUMN", .help = "order by a column: its title, or its key in JSON"},
    {"metric", 0, "METRIC", "the time in calltree and callers", .usual = "cpu",
     .choices = metric_names},
    READING_FILTER_OPTIONS,
    {"function", 0, "NAME", "only samples with this function on the stack",
     .subject = SUBJECT_FUNCTION},
    NO_INLINE_OPTION,
    {"unfold", .help = "in calltree and heaptree, show every level of recursion"},
    {0},
};

static const struct term examples[] = {
    {"sonde report --sort total", "functions, by their time with all that they call"},
    {"sonde report --view callers --function relax", "who calls a function, and what it calls"},
    {"sonde report --view calltree --metric wall", "the call tree, with the time spent waiting"},
    {"sonde report --region solve", "only a region that the program timed"},
    {"sonde report --view lines --thread 'solver*' --time 0:2", "some threads' first two seconds"},
    {"sonde report run.sonde --view threads --format csv", "for a spreadsheet"},
    {"sonde report job.sonde --rank 0,2-3 --outside-mpi", "what some ranks computed"},
    {0},
};

const struct command command_report = {
    .name = "report",
    .summary = "show where a recorded run's time went",
    .operands = "[FILE]",
    .subject = SUBJECT_RESULT,
    .details = READING_NEWEST,
    .options = options,
    .examples = examples,
    .run = run,
};
