#include "tool/gprofng/columns.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"

#include <inttypes.h>
#include <string.h>

enum { HEADING_LINES = 3, PERCENT_WIDTH = 6, GAP = 2 };

static int larger(int a, size_t b)
{
    return a > (int)b ? a : (int)b;
}

struct metric_text amount_text(enum quantity quantity, uint64_t amount)
{
    struct metric_text result = {"0.   "};

    if (quantity_kinds[quantity].unit != UNIT_NS)
        snprintf(result.text, sizeof result.text, "%" PRIu64, amount);
    else if (amount)
        snprintf(result.text, sizeof result.text, "%.3f", (double)amount / 1e9);
    return result;
}

struct metric_text address_text(const struct sheet_row *row)
{
    struct metric_text result;

    snprintf(result.text, sizeof result.text, "%u:0x%08" PRIx64,
             row->loaded ? row->loaded->profile.functions.items[row->function].object + 2 : 1,
             row->address);
    return result;
}

static enum comparison comparison_of(const struct figure_columns *columns,
                                     const struct figure_column *column)
{
    return column->group ? columns->sheet->display->comparison : COMPARISON_OFF;
}

static struct metric_text value_text(const struct figure_columns *columns,
                                     const struct figure_column *column,
                                     const struct sheet_row *row)
{
    enum quantity quantity = column->metric.quantity;
    enum comparison comparison = comparison_of(columns, column);
    struct metric_text result = {"N/A"};

    if (quantity >= MEASURED_QUANTITIES)
        return quantity == QUANTITY_SIZE ? amount_text(quantity, sheet_row_size(row))
                                         : address_text(row);
    uint64_t first = figure_of(row->figures, column->metric);
    uint64_t own = figure_of(&row->figures[column->group], column->metric);

    if (comparison == COMPARISON_DELTA)
        snprintf(result.text, sizeof result.text, "%c%.40s", own < first ? '-' : '+',
                 amount_text(quantity, own < first ? first - own : own - first).text);
    else if (comparison != COMPARISON_RATIO)
        result = amount_text(quantity, own);
    else if (first || !own)
        snprintf(result.text, sizeof result.text, "x %.3f",
                 first ? (double)own / (double)first : 1.0);
    return result;
}

static struct metric_text percent_text(const struct figure_columns *columns,
                                       const struct figure_column *column,
                                       const struct sheet_row *row)
{
    uint64_t part = figure_of(&row->figures[column->group], column->metric);
    struct shown_metric inclusive = {.quantity = column->metric.quantity, .flavour = INCLUSIVE};
    uint64_t whole = figure_of(&columns->whole[column->group], inclusive);
    struct metric_text result = {"0.  "};

    if (part && whole)
        snprintf(result.text, sizeof result.text, "%.2f", 100.0 * (double)part / (double)whole);
    return result;
}

static const char *unit_of(const struct figure_columns *columns, const struct figure_column *column)
{
    enum comparison comparison = comparison_of(columns, column);

    if (comparison >= COMPARISON_DELTA)
        return comparison == COMPARISON_DELTA ? "delta" : "ratio";
    return quantity_kinds[column->metric.quantity].unit == UNIT_NS ? "sec." : "";
}

/* A value and a percent, or their headings, aligned. */
static struct metric_text pair_text(const struct figure_column *column, const char *value,
                                    const char *percent)
{
    struct shown_metric metric = column->metric;
    struct metric_text result;

    snprintf(result.text, sizeof result.text, "%*.30s%*.10s", column->value_width % 32,
             metric.has_value ? value : "",
             metric.has_percent ? PERCENT_WIDTH + metric.has_value : 0,
             metric.has_percent ? percent : "");
    return result;
}

/* Breaks the heading into lines, with the units at the end of the last. False if it is too wide. */
static bool wrap_heading(const struct figure_columns *columns, const struct figure_column *column,
                         struct metric_text lines[HEADING_LINES])
{
    struct metric_text heading = metric_heading(column->metric);
    struct metric_text units = pair_text(column, unit_of(columns, column), "%");
    const char *rest = heading.text;
    size_t width = (size_t)column->width;

    if (!units.text[strspn(units.text, " ")])
        units.text[0] = '\0';
    for (int i = 0; i < HEADING_LINES; i++) {
        const char *end = i == HEADING_LINES - 1 ? units.text : "";
        size_t length = strlen(rest);

        while (length && (length + strlen(end) > width || (rest[length] && rest[length] != ' ')))
            length--;
        snprintf(lines[i].text, sizeof lines[i].text, "%.*s", (int)length, rest);
        snprintf(lines[i].text + length, sizeof lines[i].text - length, "%s", end);
        rest += length + (rest[length] == ' ');
    }
    return !*rest;
}

static const char *group_name(const struct figure_columns *columns,
                              const struct figure_column *column)
{
    return columns->sheet->groups > 1 && column->metric.quantity < MEASURED_QUANTITIES
               ? columns->sheet->display->experiments.items[column->group].name
               : "";
}

static void add_column(struct figure_columns *columns, struct shown_metric metric, size_t group)
{
    struct figure_column column = {metric, group, 0, 0};
    struct metric_text lines[HEADING_LINES];

    if (metric.has_value) {
        column.value_width = (int)strlen(unit_of(columns, &column));
        VEC_EACH(row, &columns->sheet->rows)
            column.value_width =
                larger(column.value_width, strlen(value_text(columns, &column, row).text));
    }
    column.width =
        larger((int)strlen(pair_text(&column, "", "").text), strlen(group_name(columns, &column)));
    while (!wrap_heading(columns, &column, lines))
        column.width++;
    VEC_PUSH(&columns->list, column);
}

/* Whether the form shows the metric, which it may give another flavour. */
static bool adapt(enum table_form form, const struct metric_list *metrics,
                  struct shown_metric *metric)
{
    if (metric->quantity == QUANTITY_NAME || !(metric->has_value || metric->has_percent))
        return false;
    if (metric->quantity >= MEASURED_QUANTITIES)
        return form == FORM_LIST;
    if (form == FORM_LIST || form == FORM_LISTING)
        return metric->flavour != ATTRIBUTED;
    enum flavour asked = metric->flavour;

    metric->flavour = form == FORM_FLAT ? EXCLUSIVE : ATTRIBUTED;
    return form == FORM_FLAT || asked == ATTRIBUTED || !metrics_find(metrics, *metric);
}

struct figure_columns columns_of(const struct sheet *sheet, enum table_form form,
                                 const struct metric_list *metrics)
{
    struct figure_columns columns = {sheet, form, {0}, sheet->rows.items[TOTAL_ROW].figures};
    struct metric_list shown = {0};

    for (size_t i = 0; i < metrics->count; i++) {
        struct shown_metric metric = metrics->items[i];

        if (!adapt(form, metrics, &metric) || metrics_find(&shown, metric))
            continue;
        shown.items[shown.count++] = metric;
        for (size_t group = 0; group < (metric.quantity < MEASURED_QUANTITIES ? sheet->groups : 1);
             group++)
            add_column(&columns, metric, group);
    }
    return columns;
}

static char delimiter_of(const struct figure_columns *columns)
{
    return (char)(columns->form == FORM_LISTING ? 0 : columns->sheet->display->delimiter);
}

/* `is_text` keeps a spreadsheet from taking it for a formula. */
static void print_cell(FILE *out, const char *text, bool is_text, char end)
{
    size_t length = strlen(text);

    while (!is_text && length && text[length - 1] == ' ')
        length--;
    char *plain = plain_copy(text, length);

    fputs(is_text && *plain && strchr("=+-@", *plain) ? "\"'" : "\"", out);
    for (const char *at = plain; *at; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fprintf(out, "\"%c", end);
    free(plain);
}

static void print_heading_cell(const struct figure_columns *columns,
                               const struct figure_column *column, const char *unit)
{
    const char *group = group_name(columns, column);
    char *text = alloc_format("%s%s%s%s%s", group, *group ? " " : "",
                              metric_heading(column->metric).text, *unit ? " " : "", unit);

    print_cell(columns->sheet->display->out, text, true, delimiter_of(columns));
    free(text);
}

/* Line -1 names the experiments. */
static void print_heading_line(const struct figure_columns *columns, int line)
{
    FILE *out = columns->sheet->display->out;
    int owed = columns->form == FORM_LISTING ? 3 : 0;

    VEC_EACH(column, &columns->list) {
        struct metric_text lines[HEADING_LINES];

        wrap_heading(columns, column, lines);
        const char *text = line < 0 ? group_name(columns, column) : lines[line].text;
        if (*text) {
            fprintf(out, "%*s", owed, "");
            plain_write(out, text);
            owed = 0;
        }
        owed += column->width + GAP - (int)strlen(text);
    }
    if (line == 0 && columns->form != FORM_LISTING)
        fprintf(out, "%*s Name", owed, "");
    fputc('\n', out);
}

void columns_print_heading(const struct figure_columns *columns)
{
    if (!delimiter_of(columns)) {
        for (int line = columns->sheet->groups > 1 ? -1 : 0; line < HEADING_LINES; line++)
            print_heading_line(columns, line);
        return;
    }
    VEC_EACH(column, &columns->list) {
        if (column->metric.has_value)
            print_heading_cell(columns, column, unit_of(columns, column));
        if (column->metric.has_percent)
            print_heading_cell(columns, column, "%");
    }
    print_cell(columns->sheet->display->out, "Name", true, '\n');
}

static void print_figures(const struct figure_columns *columns, const struct figure_column *column,
                          const struct sheet_row *row)
{
    FILE *out = columns->sheet->display->out;
    struct metric_text value = value_text(columns, column, row), percent = {""};
    char delimiter = delimiter_of(columns);

    if (column->metric.has_percent)
        percent = percent_text(columns, column, row);
    if (!delimiter)
        fprintf(out, "%-*s", column->width + GAP, pair_text(column, value.text, percent.text).text);
    if (delimiter && column->metric.has_value)
        print_cell(out, value.text, false, delimiter);
    if (delimiter && column->metric.has_percent)
        print_cell(out, percent.text, false, delimiter);
}

void columns_print_row(const struct figure_columns *columns, const struct sheet_row *row, char mark,
                       const char *name)
{
    const struct display *display = columns->sheet->display;

    if (columns->form == FORM_LISTING)
        fputs(mark == '#' ? "## " : "   ", display->out);
    VEC_EACH(column, &columns->list) {
        if (row)
            print_figures(columns, column, row);
        else
            fprintf(display->out, "%*s", column->width + GAP, "");
    }
    if (delimiter_of(columns)) {
        char *marked = alloc_format("%s%s", mark == '*' ? "*" : "", name);

        print_cell(display->out, marked, true, '\n');
        free(marked);
    } else {
        display_field(display, mark == '*' ? "*" : " ", name, "\n");
    }
}
