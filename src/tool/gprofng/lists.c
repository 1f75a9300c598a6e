/* The commands that list functions, lines, instructions, threads and files. */
#include "common/base/alloc.h"
#include "tool/gprofng/columns.h"
#include "tool/gprofng/places.h"

#include <string.h>

static void print_title(const struct display *display, const char *what, struct shown_metric sort)
{
    fprintf(display->out, "%s sorted by metric: %s\n\n", what, metric_title(sort).text);
}

static void print_table(const struct sheet *sheet, enum table_form form,
                        const struct metric_list *metrics, struct shown_metric sort)
{
    struct figure_columns columns = columns_of(sheet, form, metrics);
    struct row_order top = sheet_top(sheet, sort);

    columns_print_heading(&columns);
    VEC_EACH(row, &top.rows)
        columns_print_row(&columns, &sheet->rows.items[*row], ' ', sheet->rows.items[*row].name);
    fputc('\n', sheet->display->out);
    VEC_FREE(&top.rows);
    VEC_FREE(&columns.list);
}

static int show_list(const struct display *display, const char *what, void (*fill)(struct sheet *))
{
    struct sheet sheet = sheet_open(display);

    fill(&sheet);
    print_title(display, what, display->sort);
    print_table(&sheet, FORM_LIST, &display->metrics, display->sort);
    sheet_close(&sheet);
    return 0;
}

int show_functions(struct display *display, const char *argument)
{
    (void)argument;
    return show_list(display, "Functions", sheet_add_functions);
}

int show_lines(struct display *display, const char *argument)
{
    (void)argument;
    return show_list(display, "Lines", sheet_add_lines);
}

int show_pcs(struct display *display, const char *argument)
{
    (void)argument;
    return show_list(display, "PCs", sheet_add_instructions);
}

static uint32_t named_row(struct sheet *sheet, const char *name)
{
    uint32_t row = sheet_row(sheet, name, strlen(name));

    if (!sheet->rows.items[row].name)
        sheet->rows.items[row].name = arena_string(&sheet->memory, name);
    return row;
}

static uint32_t thread_row(struct sheet *sheet, const struct loaded *loaded, struct share share)
{
    char name[64] = "<no recorded thread>";

    if (share.thread != NONE)
        snprintf(name, sizeof name, "Process %u, Thread %u",
                 loaded->profile.threads.items[share.thread].process + 1,
                 loaded->thread_numbers[share.thread]);
    return named_row(sheet, name);
}

int show_threads(struct display *display, const char *argument)
{
    struct sheet sheet = sheet_open(display);
    struct shown_metric sort = {.quantity = display->sort.quantity, .flavour = EXCLUSIVE};

    (void)argument;
    VEC_EACH(loaded, &display->experiments)
        sheet_add_shares(&sheet, loaded, thread_row);
    print_title(display, "Objects", sort);
    print_table(&sheet, FORM_FLAT, &display->metrics, sort);
    sheet_close(&sheet);
    return 0;
}

static uint32_t file_row(struct sheet *sheet, const struct loaded *loaded, struct share share)
{
    (void)loaded;
    return named_row(sheet, *share.file ? share.file : "<Unknown>");
}

/* The display's metrics of input and output or, if it has none, the three times. */
static int io_metrics(struct display *display, struct metric_list *metrics)
{
    for (size_t i = 0; i < display->metrics.count; i++)
        if (quantity_kinds[display->metrics.items[i].quantity].origin >= FROM_READS)
            metrics->items[metrics->count++] = display->metrics.items[i];
    return metrics->count ? 0
                          : metrics_parse("e.ioreadtime:e.iowritetime:e.ioothertime",
                                          display->recorded, metrics, &display->error);
}

int show_ioactivity(struct display *display, const char *argument)
{
    struct metric_list metrics = {0};

    (void)argument;
    if (io_metrics(display, &metrics) < 0)
        return -1;
    struct sheet sheet = sheet_open(display);
    bool is_sorted_by_io = quantity_kinds[display->sort.quantity].origin >= FROM_READS;

    sheet.quantities = is_sorted_by_io ? 1U << display->sort.quantity : 0;
    for (size_t i = 0; i < metrics.count; i++)
        sheet.quantities |= 1U << metrics.items[i].quantity;
    VEC_EACH(loaded, &display->experiments)
        sheet_add_shares(&sheet, loaded, file_row);
    print_table(&sheet, FORM_FLAT, &metrics, is_sorted_by_io ? display->sort : metrics.items[0]);
    sheet_close(&sheet);
    return 0;
}

enum { LABEL_WIDTH = 24 };

static void print_fact(const struct display *display, const char *label, const char *text)
{
    fprintf(display->out, "\t%*s:", LABEL_WIDTH, label);
    display_field(display, *text ? " " : "", text, "\n");
}

static void print_metric(const struct sheet *sheet, const struct sheet_row *row,
                         struct shown_metric metric)
{
    FILE *out = sheet->display->out;

    fprintf(out, "\t%*s:", LABEL_WIDTH, metric_title(metric).text);
    for (size_t group = 0; group < sheet->groups; group++) {
        uint64_t part = figure_of(&row->figures[group], metric);
        uint64_t whole = figure_of(&sheet->rows.items[TOTAL_ROW].figures[group], metric);

        fprintf(out, " %*s ", (int)strlen(amount_text(metric.quantity, whole).text),
                amount_text(metric.quantity, part).text);
        if (part)
            fprintf(out, "(%5.1f%%)", 100.0 * (double)part / (double)whole);
        else
            fputs("(  0. %)", out);
    }
    fputc('\n', out);
}

static void print_summary(const struct sheet *sheet, const struct sheet_row *row)
{
    const struct display *display = sheet->display;
    const char *source = "(unknown)", *object = NULL, *symbol = "";

    display_field(display, "", row->name, "\n");
    for (enum quantity quantity = 0; quantity < MEASURED_QUANTITIES; quantity++)
        for (enum flavour flavour = 0;
             flavour < ATTRIBUTED && quantities_hold(sheet->quantities, quantity); flavour++)
            print_metric(sheet, row, (struct shown_metric){quantity, flavour, true, true});
    if (row->loaded) {
        const struct profile *profile = &row->loaded->profile;
        const struct function *function = &profile->functions.items[row->function];

        if (function->file != NONE)
            source = profile->files.items[function->file].path;
        object = profile->objects.items[function->object].path;
        if (strcmp(function->symbol_name, function->name) != 0)
            symbol = function->symbol_name;
    }
    fprintf(display->out, "\t%*s: %5s\n", LABEL_WIDTH, "Size",
            amount_text(QUANTITY_SIZE, sheet_row_size(row)).text);
    print_fact(display, "PC Address", address_text(row).text);
    print_fact(display, "Source File", source);
    print_fact(display, "Object File", object ? object : "(unknown)");
    print_fact(display, "Load Object", object ? object : row->name);
    print_fact(display, "Mangled Name", symbol);
    print_fact(display, "Aliases", "");
}

int show_fsummary(struct display *display, const char *argument)
{
    struct sheet sheet = sheet_open(display);

    (void)argument;
    sheet_add_functions(&sheet);
    struct row_order top = sheet_top(&sheet, display->sort);

    print_title(display, "Functions", display->sort);
    VEC_EACH(row, &top.rows) {
        fputs(*row == TOTAL_ROW ? "" : "\n", display->out);
        print_summary(&sheet, &sheet.rows.items[*row]);
    }
    VEC_FREE(&top.rows);
    sheet_close(&sheet);
    return 0;
}

int show_fsingle(struct display *display, const char *argument)
{
    struct sheet sheet = sheet_open(display);
    struct row_order named = {0};

    sheet_add_functions(&sheet);
    int status = function_rows_named(display, &sheet, argument, &named);
    VEC_EACH(row, &named.rows)
        print_summary(&sheet, &sheet.rows.items[*row]);
    VEC_FREE(&named.rows);
    sheet_close(&sheet);
    return status;
}
