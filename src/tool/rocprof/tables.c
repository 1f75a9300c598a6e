#include "tool/rocprof/tables.h"

#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "common/base/plain.h"
#include "tool/render/render.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A longer label pushes its own row's cells to the right, and no other's. */
enum { WIDEST_LABEL = 100, COLUMNS = 12 };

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

/* Such as "|03>>>   |_solve", or "|1|03>>> main" in rank 1. */
static char *label_of(const struct graph_file *file, const struct graph_row *row, const char *name)
{
    char rank[16] = "";
    int digits = snprintf(NULL, 0, "%zu", file->thread_count - 1);

    if (file->rank.size)
        snprintf(rank, sizeof rank, "|%u", file->rank.number);
    return alloc_format("%s|%0*u>>> %*s%s", rank, digits, row->thread, 2 * (int)row->depth,
                        row->depth ? "|_" : "", name);
}

/* A '|' in a name would start a cell. */
static char *text_label_of(const struct graph_file *file, const struct graph_row *row)
{
    char *plain = plain_copy(row->name, strlen(row->name));
    char *name = alloc_array(strlen(plain) + 1, strlen("\\x7c")), *end = name;

    for (const char *at = plain; *at; at++)
        end = *at == '|' ? stpcpy(end, "\\x7c") : mempcpy(end, at, 1);
    char *label = label_of(file, row, name);
    free(name);
    free(plain);
    return label;
}

static void fill_cells(const struct graph_file *file, const struct graph_row *row,
                       char *cells[COLUMNS])
{
    const struct laps *laps = &row->laps;
    const double figures[] = {row->sum,       laps->mean,     laps->least,
                              laps->greatest, variance(laps), sqrt(variance(laps))};

    *cells++ = text_label_of(file, row);
    *cells++ = alloc_format("%" PRIu64, row->count);
    *cells++ = alloc_format("%u", row->depth);
    *cells++ = alloc_string(metrics[file->graph.metric].name);
    *cells++ = alloc_string(metrics[file->graph.metric].unit);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        *cells++ = alloc_format("%.6f", figures[i]);
    *cells = alloc_format("%.1f", row->sum > 0 ? 100 * row->self / row->sum : 0);
}

static void print_cells(FILE *out, const char *const cells[COLUMNS], const int widths[COLUMNS])
{
    for (int i = 0; i < COLUMNS; i++)
        fprintf(out, "| %*s ", i ? widths[i] : -widths[i], cells[i]);
    fputs("|\n", out);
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
    int widths[COLUMNS], whole = -3;
    char *cells[COLUMNS];

    for (int i = 0; i < COLUMNS; i++)
        widths[i] = (int)strlen(titles[i]);
    VEC_EACH(row, &file->graph.rows) {
        fill_cells(file, row, cells);
        for (int i = 0; i < COLUMNS; i++) {
            int width = (int)strnlen(cells[i], WIDEST_LABEL);
            widths[i] = width > widths[i] ? width : widths[i];
            free(cells[i]);
        }
    }
    for (int i = 0; i < COLUMNS; i++)
        whole += widths[i] + 3;
    print_rule(out, &whole, 1);
    fprintf(out, "| %-*s |\n", whole, metrics[file->graph.metric].description);
    print_rule(out, &whole, 1);
    print_cells(out, titles, widths);
    print_rule(out, widths, COLUMNS);
    VEC_EACH(row, &file->graph.rows) {
        fill_cells(file, row, cells);
        print_cells(out, (const char *const *)cells, widths);
        for (int i = 0; i < COLUMNS; i++)
            free(cells[i]);
    }
    print_rule(out, &whole, 1);
}

static double unit_value(const struct graph_file *file)
{
    return file->graph.metric == GRAPH_SHARE ? 1 : 1e9;
}

static void print_json_row(FILE *out, const struct graph_file *file, const struct graph_row *row)
{
    const struct laps *laps = &row->laps;
    double count = (double)laps->count, raw = row->sum * unit_value(file);
    char *label = label_of(file, row, row->name);

    fprintf(out, "\n  {\"hash\": %" PRIu64 ", \"prefix\": ",
            (uint64_t)hash_bytes(row->name, strlen(row->name)));
    plain_write_json(out, label);
    fprintf(out,
            ", \"depth\": %u, \"entry\": {\"laps\": %" PRIu64 ", \"value\": %.15g, "
            "\"accum\": %.15g, \"repr_data\": %.12g, \"repr_display\": %.12g}, ",
            row->depth, row->count, raw, raw, row->sum, row->sum);
    fprintf(out,
            "\"stats\": {\"count\": %" PRIu64 ", \"sum\": %.12g, \"min\": %.12g, \"max\": %.12g, "
            "\"sqr\": %.12g, \"mean\": %.12g, \"stddev\": %.12g}}",
            laps->count, laps->mean * count, laps->least, laps->greatest,
            laps->scatter + count * laps->mean * laps->mean, laps->mean, sqrt(variance(laps)));
    free(label);
}

void graph_print_json(FILE *out, const struct graph_file *file)
{
    enum graph_metric metric = file->graph.metric;

    fprintf(out,
            "{\"timemory\": {\"%s\": {\"type\": \"%s\", \"description\": \"%s\",\n"
            " \"unit_value\": %.0f, \"unit_repr\": \"%s\", \"thread_count\": %zu, "
            "\"num_ranks\": 1,\n \"ranks\": [{\"rank\": %u, \"graph_size\": %zu, \"graph\": [",
            metrics[metric].name, metrics[metric].name, metrics[metric].description,
            unit_value(file), metrics[metric].unit, file->thread_count, file->rank.number,
            file->graph.rows.count);
    VEC_EACH(row, &file->graph.rows) {
        fputs(row == file->graph.rows.items ? "" : ",", out);
        print_json_row(out, file, row);
    }
    fputs("\n ]}]}}}\n", out);
}
