#include "tool/rocprof/tables.h"

#include "common/base/alloc.h"
#include "common/base/decimal.h"
#include "common/base/hash.h"
#include "common/base/plain.h"
#include "tool/render/render.h"
#include "tool/rocprof/figures.h"

#include <math.h>
#include <string.h>

/* A longer label pushes its own row's cells to the right, and no other's. */
enum { WIDEST_LABEL = 100, COLUMNS = 12, FIRST_FIGURE = 5 };

static const struct {
    const char *name, *unit, *description;
} metrics[] = {
    [GRAPH_REGIONS] = {"wall_clock", "sec", "Wall time of threads and regions"},
    [GRAPH_SAMPLED_WALL] = {"sampling_wall_clock", "sec", "Wall time by call stack"},
    [GRAPH_SAMPLED_CPU] = {"sampling_cpu_clock", "sec", "CPU time by call stack"},
    [GRAPH_SHARE] = {"sampling_percent", "%", "Share of the thread's sampled CPU time"},
};

static const char *const titles[COLUMNS] = {"LABEL", "COUNT", "DEPTH",  "METRIC",
                                            "UNITS", "SUM",   "MEAN",   "MIN",
                                            "MAX",   "VAR",   "STDDEV", "% SELF"};

const char *graph_metric_name(enum graph_metric metric)
{
    return metrics[metric].name;
}

static double variance(const struct laps *laps)
{
    return laps->count > 1 ? laps->scatter / (double)(laps->count - 1) : 0;
}

/* A line as it is built, and what the next row can use again. */
struct line {
    const struct graph_file *file;
    VEC(char) text;
    char start[2 * DECIMAL_BYTES + 8]; /* of the label in `thread` */
    uint32_t thread;
};

static inline char *room_for(struct line *line, size_t bytes)
{
    if (line->text.count + bytes >= line->text.capacity)
        VEC_RESERVE(&line->text, line->text.count + bytes + 1);
    return line->text.items + line->text.count;
}

static inline void put_bytes(struct line *line, const char *bytes, size_t size)
{
    memcpy(room_for(line, size), bytes, size);
    line->text.count += size;
}

static inline void put(struct line *line, const char *text)
{
    put_bytes(line, text, strlen(text));
}

static void put_spaces(struct line *line, ptrdiff_t count)
{
    if (count <= 0)
        return;
    memset(room_for(line, (size_t)count), ' ', (size_t)count);
    line->text.count += (size_t)count;
}

static inline void put_whole(struct line *line, const char *key, uint64_t value)
{
    put(line, key);
    line->text.count =
        (size_t)(decimal_put(room_for(line, DECIMAL_BYTES), value) - line->text.items);
}

static inline void put_real(struct line *line, const char *key, double value)
{
    put(line, key);
    char *end = figure_put_general(room_for(line, FIGURE_BYTES), value);
    line->text.count = (size_t)(end - line->text.items);
}

static void write_line(FILE *out, struct line *line)
{
    fwrite(line->text.items, 1, line->text.count, out);
    line->text.count = 0;
}

/* What comes before the name in "|03>>>   |_solve", or in "|1|03>>> main" of rank 1. */
static void put_label_start(struct line *line, const struct graph_row *row)
{
    const struct graph_file *file = line->file;

    if (!line->start[0] || line->thread != row->thread) {
        char last[DECIMAL_BYTES];
        int digits = (int)(decimal_put(last, file->thread_count - 1) - last);
        char *end = file->rank.size ? decimal_put(stpcpy(line->start, "|"), file->rank.number)
                                    : line->start;
        sprintf(end, "|%0*u>>> ", digits, row->thread);
        line->thread = row->thread;
    }
    put(line, line->start);
    put_spaces(line, 2 * ((ptrdiff_t)row->depth - 1));
    put(line, row->depth ? "|_" : "");
}

/* Whether the name is the same in a table and in JSON. */
static bool needs_no_escapes(const char *name)
{
    for (; *name; name++)
        if (*name < ' ' || *name > '~' || *name == '|' || *name == '"' || *name == '\\')
            return false;
    return true;
}

/* A '|' in a name would start a cell. */
static void put_text_label(struct line *line, const struct graph_row *row)
{
    put_label_start(line, row);
    if (needs_no_escapes(row->name)) {
        put(line, row->name);
        return;
    }
    char *plain = plain_copy(row->name, strlen(row->name));
    for (const char *at = plain; *at; at++)
        put(line, *at == '|' ? "\\x7c" : (char[]){*at, '\0'});
    free(plain);
}

/* The figures of a row, from its column SUM on. */
struct figures {
    double of[COLUMNS - FIRST_FIGURE];
};

static struct figures figures_of(const struct graph_row *row)
{
    const struct laps *laps = &row->laps;

    return (struct figures){{row->sum, laps->mean, laps->least, laps->greatest, variance(laps),
                             sqrt(variance(laps)), row->sum > 0 ? 100 * row->self / row->sum : 0}};
}

/* All cells but the label. */
static void fill_cells(enum graph_metric metric, const struct graph_row *row,
                       const struct figures *figures, char cells[COLUMNS][FIGURE_BYTES])
{
    decimal_put(cells[1], row->count);
    decimal_put(cells[2], row->depth);
    strcpy(cells[3], metrics[metric].name);
    strcpy(cells[4], metrics[metric].unit);
    for (int i = FIRST_FIGURE; i < COLUMNS; i++)
        figure_put_fixed(cells[i], figures->of[i - FIRST_FIGURE], i < COLUMNS - 1 ? 6 : 1);
}

/* The line holds "| " and the label. */
static void print_cells(FILE *out, struct line *line, char cells[COLUMNS][FIGURE_BYTES],
                        const int widths[COLUMNS])
{
    put_spaces(line, widths[0] + 2 - (ptrdiff_t)line->text.count);
    for (int i = 1; i < COLUMNS; i++) {
        size_t length = strlen(cells[i]);
        put(line, " | ");
        put_spaces(line, widths[i] - (ptrdiff_t)length);
        put_bytes(line, cells[i], length);
    }
    put(line, " |\n");
    write_line(out, line);
}

/* The greatest number of a column is its widest. */
static void measure_columns(struct line *line, int widths[COLUMNS])
{
    struct graph_row widest = {0};
    struct figures greatest = {0};
    char cells[COLUMNS][FIGURE_BYTES];
    size_t label_width = strlen(titles[0]);

    VEC_EACH(row, &line->file->graph.rows) {
        struct figures figures = figures_of(row);
        for (size_t i = 0; i < COUNT_OF(figures.of); i++)
            greatest.of[i] = figures.of[i] > greatest.of[i] ? figures.of[i] : greatest.of[i];
        widest.count = row->count > widest.count ? row->count : widest.count;
        widest.depth = row->depth > widest.depth ? row->depth : widest.depth;
        put_text_label(line, row);
        label_width = line->text.count > label_width ? line->text.count : label_width;
        line->text.count = 0;
    }
    fill_cells(line->file->graph.metric, &widest, &greatest, cells);
    widths[0] = label_width < WIDEST_LABEL ? (int)label_width : WIDEST_LABEL;
    for (int i = 1; i < COLUMNS; i++)
        widths[i] = (int)strlen(strlen(cells[i]) > strlen(titles[i]) ? cells[i] : titles[i]);
}

static void print_rule(FILE *out, const int *widths, int count)
{
    for (int i = 0; i < count; i++)
        for (int k = 0; k < widths[i] + 3; k++)
            fputc(k ? '-' : '|', out);
    fputs("|\n", out);
}

void graph_print_text(FILE *out, const struct graph_file *file)
{
    struct line line = {.file = file};
    int widths[COLUMNS], whole = -3;
    char cells[COLUMNS][FIGURE_BYTES];

    measure_columns(&line, widths);
    for (int i = 0; i < COLUMNS; i++) {
        whole += widths[i] + 3;
        strcpy(cells[i], titles[i]);
    }
    print_rule(out, &whole, 1);
    fprintf(out, "| %-*s |\n", whole, metrics[file->graph.metric].description);
    print_rule(out, &whole, 1);
    put(&line, "| ");
    put(&line, titles[0]);
    print_cells(out, &line, cells, widths);
    print_rule(out, widths, COLUMNS);
    VEC_EACH(row, &file->graph.rows) {
        struct figures figures = figures_of(row);
        fill_cells(file->graph.metric, row, &figures, cells);
        put(&line, "| ");
        put_text_label(&line, row);
        print_cells(out, &line, cells, widths);
    }
    print_rule(out, &whole, 1);
    VEC_FREE(&line.text);
}

static double unit_value(const struct graph_file *file)
{
    return file->graph.metric == GRAPH_SHARE ? 1 : 1e9;
}

static void print_json_label(FILE *out, struct line *line, const struct graph_row *row)
{
    bool is_plain = needs_no_escapes(row->name);

    if (is_plain)
        put(line, "\"");
    else
        write_line(out, line);
    put_label_start(line, row);
    put(line, row->name);
    if (is_plain) {
        put(line, "\"");
    } else {
        put_bytes(line, "", 1);
        plain_write_json(out, line->text.items);
        line->text.count = 0;
    }
}

static void print_json_row(FILE *out, struct line *line, const struct graph_row *row)
{
    const struct laps *laps = &row->laps;
    double count = (double)laps->count, raw = row->sum * unit_value(line->file);

    put_whole(line, "\n  {\"hash\": ", hash_bytes(row->name, strlen(row->name)));
    put(line, ", \"prefix\": ");
    print_json_label(out, line, row);
    put_whole(line, ", \"depth\": ", row->depth);
    put_whole(line, ", \"entry\": {\"laps\": ", row->count);
    put_real(line, ", \"value\": ", raw);
    put_real(line, ", \"accum\": ", raw);
    put_real(line, ", \"repr_data\": ", row->sum);
    put_real(line, ", \"repr_display\": ", row->sum);
    put_whole(line, "}, \"stats\": {\"count\": ", laps->count);
    put_real(line, ", \"sum\": ", laps->mean * count);
    put_real(line, ", \"min\": ", laps->least);
    put_real(line, ", \"max\": ", laps->greatest);
    put_real(line, ", \"sqr\": ", laps->scatter + count * laps->mean * laps->mean);
    put_real(line, ", \"mean\": ", laps->mean);
    put_real(line, ", \"stddev\": ", sqrt(variance(laps)));
    put(line, "}}");
    write_line(out, line);
}

void graph_print_json(FILE *out, const struct graph_file *file)
{
    enum graph_metric metric = file->graph.metric;
    struct line line = {.file = file};

    fprintf(out,
            "{\"timemory\": {\"%s\": {\"type\": \"%s\", \"description\": \"%s\",\n"
            " \"unit_value\": %.0f, \"unit_repr\": \"%s\", \"thread_count\": %zu, "
            "\"num_ranks\": 1,\n \"ranks\": [{\"rank\": %u, \"graph_size\": %zu, \"graph\": [",
            metrics[metric].name, metrics[metric].name, metrics[metric].description,
            unit_value(file), metrics[metric].unit, file->thread_count, file->rank.number,
            file->graph.rows.count);
    VEC_EACH(row, &file->graph.rows) {
        put(&line, row == file->graph.rows.items ? "" : ",");
        print_json_row(out, &line, row);
    }
    fputs("\n ]}]}}}\n", out);
    VEC_FREE(&line.text);
}
