/* A table as JSON, one row a line. */
#include "common/base/plain.h"
#include "tool/render/number.h"
#include "tool/render/render.h"
#include "tool/views/balance.h"
#include "tool/views/view.h"
#include "tool/views/wall_split.h"

#include <math.h>
#include <string.h>

enum { SCHEMA = 1 };

/* `*count` is the number of members that the object has so far. */
static void write_key(FILE *out, size_t *count, const char *key)
{
    if ((*count)++)
        fputs_unlocked(", ", out);
    plain_write_json(out, key);
    fputs_unlocked(": ", out);
}

static void write_strings(FILE *out, const char *const *strings, size_t most)
{
    fputc('[', out);
    for (size_t i = 0; i < most && strings[i]; i++) {
        fputs(i ? ", " : "", out);
        plain_write_json(out, strings[i]);
    }
    fputc(']', out);
}

static void write_value(FILE *out, enum column_type type, union cell cell)
{
    if (cell_is_absent(cell) || (type == COLUMN_REAL && !isfinite(cell.real)))
        fputs_unlocked("null", out);
    else if (type == COLUMN_TEXT || type == COLUMN_PATH)
        plain_write_json(out, cell.text);
    else if (type == COLUMN_LIST)
        write_strings(out, cell.list, SIZE_MAX);
    else
        fputs_unlocked(number_exact(type, cell).text, out);
}

static void write_member(FILE *out, size_t *count, const char *key, enum column_type type,
                         union cell cell)
{
    write_key(out, count, key);
    write_value(out, type, cell);
}

static void write_figures(FILE *out, size_t *count, const struct summary *summary)
{
    const struct run *run = &summary->profile->run;
    union cell ending = cell_whole((uint64_t)run->ending_code);
    const struct json_figure figures[] = {
        {"wall_s", COLUMN_SECONDS, cell_whole(summary->wall_ns)},
        {"cpu_s", COLUMN_SECONDS, cell_whole(summary->cpu_ns)},
        {"attributed_cpu_s", COLUMN_SECONDS, cell_whole(summary->attributed_ns)},
        {"kernel_cpu_s", COLUMN_SECONDS, cell_whole(summary->sampled.kernel_ns)},
        {"estimated_cpu_s", COLUMN_SECONDS, cell_whole(summary->sampled.estimate_ns)},
        {"samples", COLUMN_COUNT, cell_whole(summary->sampled.samples)},
        {"asked_hz", COLUMN_COUNT, cell_whole(run->asked_hz)},
        {"achieved_hz", COLUMN_REAL, {.real = round(summary->achieved_hz * 100) / 100}},
        {"triggers", COLUMN_LIST, {.list = trigger_names(run->triggers)}},
        {"processes", COLUMN_COUNT, cell_whole(summary->processes)},
        {"threads", COLUMN_COUNT, cell_whole(summary->threads)},
        {"filtered", COLUMN_FLAG, cell_whole(summary->is_filtered)},
        {"exit_status", COLUMN_ID, run->ending == ENDING_EXITED ? ending : CELL_ABSENT},
        {"signal", COLUMN_ID, run->ending == ENDING_SIGNALLED ? ending : CELL_ABSENT},
        {"host", COLUMN_TEXT, cell_text(run->host)},
        {"cpus", COLUMN_COUNT, cell_whole(run->cpus)},
        {"start_unix_s", COLUMN_MOMENT, cell_whole(run->start_unix_ns)},
    };

    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        write_member(out, count, figures[i].key, figures[i].type, figures[i].cell);
}

static void write_work(FILE *out, size_t *count, const struct summary *summary)
{
    size_t measures = 0;

    write_member(out, count, "counts_complete", COLUMN_FLAG,
                 cell_whole(summary->profile->run.counting == COUNTING_WHOLE));
    if (!summary->work)
        return;
    fputs(", \"counts\": {", out);
    for (enum measure measure = 0; measure < MEASURES; measure++)
        write_member(out, &measures, measure_info(measure)->name, COLUMN_COUNT,
                     (union cell){.whole = work_value(summary->work, measure)});
    fputc('}', out);
}

static void write_ranks(FILE *out, size_t *count, const char *key,
                        const struct selection *selection, enum rank_state state)
{
    bool *listed = rank_numbers_in_state(selection, state);

    write_key(out, count, key);
    fputc('[', out);
    for (uint32_t number = 0, written = 0; number < selection->rank_count; number++)
        if (listed[number])
            fprintf(out, "%s%u", written++ ? ", " : "", number);
    fputc(']', out);
    free(listed);
}

static void write_job(FILE *out, size_t *count, const struct selection *selection)
{
    const char *library = selection->profile->job.library;
    struct balance balance = balance_of(selection);
    struct efficiencies of = balance_efficiencies(&balance);

    write_member(out, count, "ranks", COLUMN_COUNT, cell_whole(selection_count_ranks(selection)));
    write_member(out, count, "mpi_library", COLUMN_TEXT,
                 cell_text(library && *library ? library : NULL));
    write_member(out, count, "mpi_run_s", COLUMN_SECONDS,
                 balance.run_ns ? cell_whole(balance.run_ns) : CELL_ABSENT);
    write_member(out, count, "load_balance", COLUMN_REAL, (union cell){.real = of.load_balance});
    write_member(out, count, "communication_efficiency", COLUMN_REAL,
                 (union cell){.real = of.communication});
    write_member(out, count, "parallel_efficiency", COLUMN_REAL, (union cell){.real = of.parallel});
    write_ranks(out, count, "missing_ranks", selection, RANK_MISSING);
    write_ranks(out, count, "ended_early_ranks", selection, RANK_ENDED_EARLY);
    balance_free(&balance);
}

static void write_wall_split(FILE *out, size_t *count, const struct selection *selection)
{
    struct wall_split split = wall_split_of(selection);

    write_member(out, count, "thread_wall_s", COLUMN_SECONDS,
                 split.is_known ? cell_whole(wall_life_ns(&split.sum)) : CELL_ABSENT);
    for (enum wall_part part = 0; part < WALL_PARTS; part++)
        write_member(out, count, wall_part_column(part).key, COLUMN_SECONDS,
                     split.is_known ? cell_whole(split.sum.ns[part]) : CELL_ABSENT);
    write_member(out, count, "idle_s", COLUMN_SECONDS,
                 split.is_known ? cell_whole(split.idle_ns) : CELL_ABSENT);
    wall_split_free(&split);
}

static void write_summary(FILE *out, const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    size_t count = 0, causes = 0;

    write_figures(out, &count, summary);
    write_wall_split(out, &count, summary->selection);
    if (is_counted(profile))
        write_work(out, &count, summary);
    if (summary->selection->rank_count)
        write_job(out, &count, summary->selection);
    write_key(out, &count, "command");
    write_strings(out, profile->run.arguments.items, profile->run.arguments.count);
    fputs(", \"dropped\": {", out);
    VEC_EACH(drop, &profile->drops)
        write_member(out, &causes, drop->cause, COLUMN_COUNT, cell_whole(drop->count));
    fputs("}, \"notes\": [", out);
    VEC_EACH(note, &profile->notes) {
        size_t members = 0;

        fputs(note == profile->notes.items ? "{" : ", {", out);
        write_member(out, &members, "kind", COLUMN_TEXT, cell_text(note->kind));
        write_member(out, &members, "text", COLUMN_TEXT, cell_text(note->text));
        fputc('}', out);
    }
    fputc(']', out);
}

static void write_row(FILE *out, const struct table *table, size_t row)
{
    const union cell *cell = table_cells(table, row);
    uint32_t parent = table->rows.items[row].parent;
    size_t count = 0;

    fputs_unlocked(row ? ",\n  {" : "\n  {", out);
    if (table->is_tree) {
        write_member(out, &count, "id", COLUMN_ID, cell_whole(row));
        write_member(out, &count, "parent", COLUMN_ID,
                     parent == NONE ? CELL_ABSENT : cell_whole(parent));
        write_member(out, &count, "depth", COLUMN_ID, cell_whole(table->rows.items[row].depth));
    }
    VEC_EACH(column, &table->columns) {
        if (column->key)
            write_member(out, &count, column->key, column->type, *cell);
        cell++;
    }
    putc_unlocked('}', out);
}

static void write_rows(FILE *out, const struct table *table)
{
    fputc('[', out);
    for (size_t row = 0; row < table->rows.count; row++)
        write_row(out, table, row);
    fputs(table->rows.count ? "\n ]" : "]", out);
}

static void write_findings(FILE *out, const struct selection *selection)
{
    struct table table = {0};

    view_findings(&(struct view_request){.selection = selection}, &table);
    fputs(", \"findings\": ", out);
    write_rows(out, &table);
    table_free(&table);
}

/* All that comes before the members of the summary. */
static void write_start(FILE *out, const struct table *table)
{
    size_t count = 0;

    fprintf(out, "{\"schema\": %d, \"view\": ", SCHEMA);
    plain_write_json(out, table->view);
    fputs(",\n \"sources\": {", out);
    VEC_EACH(column, &table->columns)
        if (column->key)
            write_member(out, &count, column->key, COLUMN_TEXT,
                         cell_text(source_name(column->source)));
    fputs("},\n \"summary\": {", out);
}

static void write_end(FILE *out, const struct table *table)
{
    fputs("},\n ", out);
    if (table->annex) {
        plain_write_json(out, table->annex->view);
        fputs(": ", out);
        write_rows(out, table->annex);
        fputs(",\n ", out);
    }
    fputs("\"rows\": ", out);
    write_rows(out, table);
    fputs("}\n", out);
}

static void write_grid_columns(FILE *out, const struct table *table)
{
    static const char *const types[] = {
        [COLUMN_TEXT] = "text",       [COLUMN_PATH] = "text",         [COLUMN_LIST] = "text",
        [COLUMN_ID] = "id",           [COLUMN_FLAG] = "id",           [COLUMN_MOMENT] = "seconds",
        [COLUMN_SECONDS] = "seconds", [COLUMN_DURATION] = "duration", [COLUMN_COUNT] = "count",
        [COLUMN_NUMERAL] = "count",   [COLUMN_PERCENT] = "percent",   [COLUMN_REAL] = "real",
    };

    VEC_EACH(column, &table->columns) {
        size_t count = 0;

        fputs(column == table->columns.items ? "{" : ", {", out);
        write_member(out, &count, "key", COLUMN_TEXT, cell_text(column->key));
        write_member(out, &count, "title", COLUMN_TEXT, cell_text(column->title));
        write_member(out, &count, "type", COLUMN_TEXT, cell_text(types[column->type]));
        write_member(out, &count, "source", COLUMN_TEXT, cell_text(source_name(column->source)));
        fputc('}', out);
    }
}

void render_json_grid(FILE *out, const struct table *table)
{
    size_t count = 0;

    fputc('{', out);
    write_member(out, &count, "view", COLUMN_TEXT, cell_text(table->view));
    write_member(out, &count, "legend", COLUMN_TEXT, cell_text(table->legend));
    write_member(out, &count, "left_out", COLUMN_COUNT, cell_whole(table->left_out));
    write_member(out, &count, "tree_column", COLUMN_ID,
                 table->is_tree ? cell_whole(table->tree_column) : CELL_ABSENT);
    fputs(", \"columns\": [", out);
    write_grid_columns(out, table);
    fputs("], \"rows\": [", out);
    for (size_t row = 0; row < table->rows.count; row++) {
        fprintf(out, "%s{\"depth\":%u,\"cells\":[", row ? ",\n" : "", table->rows.items[row].depth);
        for (size_t i = 0; i < table->columns.count; i++) {
            fputs_unlocked(i ? "," : "", out);
            write_value(out, table->columns.items[i].type, table_cells(table, row)[i]);
        }
        fputs_unlocked("]}", out);
    }
    fputs("]}", out);
}

void render_json(FILE *out, const struct table *table, const struct summary *summary)
{
    write_start(out, table);
    if (summary) {
        write_summary(out, summary);
        write_findings(out, summary->selection);
    }
    write_end(out, table);
}

void render_json_figures(FILE *out, const struct table *table, const struct json_figure *figures)
{
    write_start(out, table);
    for (size_t count = 0; figures->key; figures++)
        write_member(out, &count, figures->key, figures->type, figures->cell);
    write_end(out, table);
}
