#include "tool/render/first_screen.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/render/heading.h"
#include "tool/render/heap.h"
#include "tool/render/job.h"
#include "tool/render/next.h"
#include "tool/render/number.h"
#include "tool/render/render.h"
#include "tool/render/shares.h"
#include "tool/render/waiting.h"
#include "tool/views/columns.h"
#include "tool/views/spread.h"
#include "tool/views/view.h"

#include <string.h>

enum {
    MOST_LINES = 28,    /* slight functions give way to keep a screen this short */
    SLIGHT_PERCENT = 5, /* of the run */
    MOST_FUNCTIONS = 10,
    MOST_FUNCTIONS_WITH_OTHERS = 5,
    MOST_MPI_CALLS = 3,
    MOST_FINDINGS = 3,
    MOST_WAITS = 3,
    MOST_LOOPS = 8,
    MOST_LOOPS_WITHOUT_FLOPS = 2,
    MOST_REGIONS = 5,
    MOST_COUNTERS = 6,
    MOST_NOTES = 4,
    FEW_SAMPLES = 100, /* below this, a share of a half is uncertain by ten points */
};

struct screen {
    struct terminal terminal;
    const struct selection *selection;
    const struct selection *computing; /* the same, but for the time inside MPI */
    struct summary summary;
    const char *result_path;
    struct table findings, waits;
};

static void print_findings(const struct screen *screen)
{
    if (!screen->findings.rows.count)
        return;
    fputc('\n', screen->terminal.out);
    render_text(&screen->terminal, &screen->findings);
}

static void print_heading(const struct screen *screen)
{
    fputc('\n', screen->terminal.out);
    heading_print(&screen->terminal, &screen->summary);
    if (!screen->summary.work) {
        waiting_print_split(&screen->terminal, screen->selection);
        shares_print_programs(&screen->terminal, screen->selection);
    }
    fputc('\n', screen->terminal.out);
}

static void print_job(const struct screen *screen)
{
    if (!screen->selection->rank_count)
        return;
    job_print(&screen->terminal, screen->selection);
    fputc('\n', screen->terminal.out);
}

static void print_mpi_calls(const struct screen *screen)
{
    job_print_calls(&screen->terminal, screen->selection, MOST_MPI_CALLS);
}

static void print_waits(const struct screen *screen)
{
    if (!screen->waits.rows.count)
        return;
    render_text(&screen->terminal, &screen->waits);
    fputc('\n', screen->terminal.out);
}

/* A new row with the sums of some rows' columns of one type. */
static union cell *sum_rows(struct table *table, enum column_type type, size_t first, size_t count)
{
    union cell *rest = table_add_row(table, NONE);

    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->columns.items[i].type != type || spread_has_column(&table->columns.items[i]))
            continue;
        rest[i].whole = 0;
        for (size_t row = first; row < first + count; row++)
            figure_add(&rest[i].whole, (uint64_t)table_cells(table, row)[i].whole);
    }
    rest[table_find_column(table, "name")] =
        cell_text(arena_format(&table->text, "(%s more functions)", number_count(count).text));
    return rest;
}

/* A lone row stands for itself. */
static void put_rest(struct table *table, const union cell *rest, size_t first, size_t count)
{
    if (count > 1) {
        memcpy(table_cells(table, first), rest, table->columns.count * sizeof *rest);
        table->rows.items[first].style = ROW_FAINT;
    }
}

/* Keeps the first, hottest rows, and sums the others in one. What would read 0.0% is left out. */
static void keep_hottest(struct table *table, size_t most, uint64_t all_ns)
{
    size_t self = table->sort_column, count = table->rows.count, kept = 0, others = 0;
    int64_t least_ns = (int64_t)(all_ns / 2000) + 1;

    while (kept < count && kept < most && table_cells(table, kept)[self].whole >= least_ns)
        kept++;
    while (kept + others < count && table_cells(table, kept + others)[self].whole > 0)
        others++;
    union cell *rest = sum_rows(table, COLUMN_SECONDS, kept, others);
    rest[table_find_column(table, "self_percent")] =
        cell_percent((uint64_t)rest[self].whole, all_ns);
    table->rows.count = kept + (rest[self].whole >= least_ns);
    put_rest(table, rest, kept, others);
}

static bool has_regions(const struct screen *screen)
{
    return screen->selection->profile->region_paths.count > 0;
}

/* Loops without FLOPs have no limit, and must not crowd out those that have. */
static void keep_loops(struct table *table)
{
    size_t flops = table_find_column(table, "flops"), without = 0, kept = 0;

    table_arrange(table, 0);
    for (size_t row = 0; row < table->rows.count && kept < MOST_LOOPS; row++) {
        union cell *cells = table_cells(table, row);

        if (cells[flops].whole == 0 && without++ >= MOST_LOOPS_WITHOUT_FLOPS)
            continue;
        memmove(table_cells(table, kept++), cells, table->columns.count * sizeof *cells);
    }
    table->rows.count = kept;
}

/* Returns whether the result has one to show. */
static bool print_roofline(const struct screen *screen)
{
    struct table table = {0};

    view_roofline(&(struct view_request){.selection = screen->selection, .is_text = true}, &table);
    keep_loops(&table);
    bool has_rows = table.rows.count > 0;
    if (has_rows) {
        render_text(&screen->terminal, &table);
        fputc('\n', screen->terminal.out);
        terminal_field(&screen->terminal, "Key", COLOUR_FAINT, table.legend);
        fputc('\n', screen->terminal.out);
    } else if (screen->selection->profile->roofs.count) {
        fprintf(screen->terminal.out, "%s\n\n", table.if_empty);
    }
    table_free(&table);
    return has_rows;
}

/* Keeps the first rows, which have the most instructions, and sums the others in one. */
static void keep_busiest(struct table *table, size_t most, uint64_t all)
{
    size_t order = table->sort_column, count = table->rows.count, kept = 0, others = 0;

    while (kept < count && kept < most &&
           table_cells(table, kept)[order].whole > (int64_t)all / 2000)
        kept++;
    while (kept + others < count && table_cells(table, kept + others)[order].whole > 0)
        others++;
    union cell *rest = sum_rows(table, COLUMN_COUNT, kept, others);
    rest[table_find_column(table, "instructions_percent")] =
        cell_percent((uint64_t)rest[order].whole, all);
    table->rows.count = kept + (others > 0);
    put_rest(table, rest, kept, others);
}

/* Then the functions' shares of the CPU time would only distract. */
static bool only_waits(const struct screen *screen)
{
    const struct summary *summary = &screen->summary;

    return screen->waits.rows.count && !summary->work && summary->sampled.samples < FEW_SAMPLES &&
           summary->cpu_ns < summary->wall_ns / 20;
}

/* How many of `most` functions to list, if the other sections take `other_lines`. The hottest
 * stays, and so does each that is not slight. */
static size_t fitting_functions(const struct screen *screen, const struct table *table, size_t most,
                                size_t other_lines)
{
    size_t taken = other_lines + 3; /* the titles, the row of the rest and a blank line */
    uint64_t run_ns = screen->computing->total.ns;

    /* Beside waits, what counts is the wall time; but a job's includes its launch. */
    if (screen->waits.rows.count && !screen->selection->rank_count &&
        screen->summary.wall_ns > run_ns)
        run_ns = screen->summary.wall_ns;
    int64_t slight_ns = (int64_t)(run_ns / 100 * SLIGHT_PERCENT);

    if (most > table->rows.count)
        most = table->rows.count;
    while (most > 1 && taken + most > MOST_LINES &&
           table_cells(table, most - 1)[table->sort_column].whole < slight_ns)
        most--;
    return most;
}

static void print_functions(const struct screen *screen, size_t other_lines)
{
    struct table table = {0};
    const struct work *work = screen->summary.work;
    bool is_job = screen->selection->profile->mpi_calls.count > 0;
    size_t most =
        has_regions(screen) || screen->findings.rows.count || screen->waits.rows.count || is_job
            ? MOST_FUNCTIONS_WITH_OTHERS
            : MOST_FUNCTIONS;

    if (print_roofline(screen) || only_waits(screen) ||
        (work ? !work->of[COUNT_INSTRUCTIONS] : !screen->computing->attributed_ns))
        return;
    view_functions(&(struct view_request){.selection = screen->computing, .is_text = true}, &table);
    if (is_job && !work)
        table.columns.items[table_find_column(&table, "name")].title = "Function (outside MPI)";
    table_arrange(&table, 0);
    if (selection_has_work(screen->selection))
        keep_busiest(&table, most, (uint64_t)screen->selection->work.of[COUNT_INSTRUCTIONS]);
    else
        keep_hottest(&table, fitting_functions(screen, &table, most, other_lines),
                     screen->computing->total.ns);
    render_text(&screen->terminal, &table);
    fputc('\n', screen->terminal.out);
    table_free(&table);
}

/* Prints the rows that were kept, if any. The title of the `named` column says how many are not. */
static void print_excerpt(const struct screen *screen, struct table *table, size_t named)
{
    if (!table->rows.count)
        return;
    struct column *column = &table->columns.items[named];

    if (table->left_out)
        column->title =
            arena_format(&table->text, "%s (%zu of %s)", column->title, table->rows.count,
                         number_count(table->rows.count + table->left_out).text);
    render_text(&screen->terminal, table);
    fputc('\n', screen->terminal.out);
}

static void print_regions(const struct screen *screen)
{
    struct table table = {0};

    if (!has_regions(screen))
        return;
    view_regions(&(struct view_request){.selection = screen->selection, .is_text = true}, &table);
    table_arrange(&table, MOST_REGIONS);
    bool is_of_events = false; /* their columns come last, and would not fit */
    VEC_EACH(column, &table.columns) {
        is_of_events |= column->type == COLUMN_NUMERAL;
        column->title = column->is_spare || is_of_events ? NULL : column->title;
    }
    print_excerpt(screen, &table, table.tree_column);
    table_free(&table);
}

static void print_counters(const struct screen *screen)
{
    struct table table = {0};

    if (screen->summary.work) /* the heading has the totals */
        return;
    view_counters(&(struct view_request){.selection = screen->selection, .is_text = true}, &table);
    table_arrange(&table, MOST_COUNTERS);
    print_excerpt(screen, &table, table_find_column(&table, "event"));
    table_free(&table);
}

/* Says so if the samples are too few to trust, or leave most of the run's length unexplained. */
static void print_cautions(const struct screen *screen)
{
    const struct summary *summary = &screen->summary;
    const struct terminal *terminal = &screen->terminal;

    if (summary->work || only_waits(screen))
        return;
    if (summary->sampled.samples == 0)
        terminal_field(terminal, "Note", COLOUR_WARM,
                       "No sample was taken, so no function can be named.");
    else if (summary->sampled.samples < FEW_SAMPLES)
        terminal_field(
            terminal, "Note", COLOUR_WARM,
            summary->attributed_ns < summary->cpu_ns / 2
                ? "With so few samples the shares are rough."
                : "With so few samples the shares are rough; a longer run firms them up.");
    /* A job's wall time includes its launch, and its own lines say who waited. */
    if (!summary->is_filtered && !screen->selection->rank_count && summary->wall_ns > 100000000 &&
        !summary->profile->thread_times.count && summary->cpu_ns < summary->wall_ns / 3)
        terminal_field(terminal, "Note", COLOUR_WARM,
                       "The program was off the CPU for most of the run; CPU samples do not show "
                       "what it waited for.");
}

static void print_heap(const struct screen *screen)
{
    heap_print(&screen->terminal, screen->selection);
}

static void print_notes(const struct screen *screen)
{
    heading_print_notes(&screen->terminal, screen->summary.profile, MOST_NOTES);
}

static void print_saved(const struct screen *screen)
{
    const struct profile *profile = screen->summary.profile;
    static const char *const contents[2][2] = {
        {"", " (holds machine code)"},
        {" (holds source)", " (holds source and machine code)"},
    };
    bool has_source = false;

    VEC_EACH(file, &profile->files)
        has_source |= file->content != NULL;
    const char *held = contents[has_source][profile->code.count > 0];
    bool fits =
        TERMINAL_LABEL_WIDTH + strlen(screen->result_path) + strlen(held) <= screen->terminal.width;

    terminal_label(&screen->terminal, "Result", COLOUR_FAINT);
    plain_write(screen->terminal.out, screen->result_path);
    if (*held && !fits)
        fprintf(screen->terminal.out, "\n%*s", TERMINAL_LABEL_WIDTH - 1, "");
    fprintf(screen->terminal.out, "%s\n", held);
}

static void print_names(const struct screen *screen)
{
    if (!only_waits(screen))
        shares_print_stripped(&screen->terminal, screen->computing);
}

static void print_next(const struct screen *screen)
{
    next_print(&screen->terminal, &(struct next_facts){.summary = &screen->summary,
                                                       .computing = screen->computing,
                                                       .result_path = screen->result_path,
                                                       .has_waits = screen->waits.rows.count > 0,
                                                       .only_waits = only_waits(screen)});
}

/* From top to bottom, around the functions. A section that has nothing to say prints nothing. */
typedef void (*section)(const struct screen *screen);
static const section upper_sections[] = {print_findings, print_heading, print_job, NULL};
static const section lower_sections[] = {
    print_waits,    print_mpi_calls, print_regions, print_counters, print_heap, print_notes,
    print_cautions, print_names,     print_saved,   print_next,     NULL,
};

/* Sends what the screen prints to memory, until close_text(). The caller frees the text. */
static void open_text(struct screen *screen, char **text, size_t *size)
{
    screen->terminal.out = open_memstream(text, size);
    if (!screen->terminal.out)
        alloc_fail();
}

static void close_text(const struct screen *screen)
{
    if (fclose(screen->terminal.out) != 0)
        alloc_fail();
}

/* The caller frees it. */
static char *text_of(struct screen *screen, const section *sections)
{
    char *text = NULL;
    size_t size = 0;

    open_text(screen, &text, &size);
    while (*sections)
        (*sections++)(screen);
    close_text(screen);
    return text;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;

    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void print_screen(FILE *out, const struct selection *selection,
                         const struct selection *computing, const char *result_path)
{
    struct screen screen = {.terminal = terminal_open(out),
                            .selection = selection,
                            .computing = computing,
                            .summary = summary_of(selection),
                            .result_path = result_path};
    char *text = NULL;
    size_t size = 0;

    if (!screen.terminal.width || screen.terminal.width > TERMINAL_USUAL_WIDTH)
        screen.terminal.width = TERMINAL_USUAL_WIDTH;
    view_findings(&(struct view_request){.selection = selection, .is_text = true},
                  &screen.findings);
    table_arrange(&screen.findings, MOST_FINDINGS);
    waiting_tabulate(selection, selection->rank_count ? 1 : MOST_WAITS, &screen.waits);
    char *upper = text_of(&screen, upper_sections), *lower = text_of(&screen, lower_sections);

    /* One write: stderr has no buffer, and the program's children may still be printing. */
    open_text(&screen, &text, &size);
    fputs(upper, screen.terminal.out);
    print_functions(&screen, count_lines(upper) + count_lines(lower));
    fputs(lower, screen.terminal.out);
    close_text(&screen);
    fwrite(text, 1, size, out);
    free(text);
    free(upper);
    free(lower);
    table_free(&screen.findings);
    table_free(&screen.waits);
}

static bool holds_a_rank(const struct selection *selection)
{
    for (size_t i = 0; i < selection->profile->processes.count; i++)
        if (selection->processes[i] && selection->profile->processes.items[i].rank != NONE)
            return true;
    return false;
}

/* A job's screen is about its ranks, not about what launched them. */
void first_screen_print_selection(FILE *out, const struct selection *selection,
                                  const char *result_path)
{
    struct filter filter = selection->filter;
    struct selection ranks, computing;
    struct error error;

    filter.only_ranks = true;
    if (!holds_a_rank(selection) ||
        selection_make(selection->profile, &filter, &ranks, &error) < 0) {
        print_screen(out, selection, selection, result_path);
        return;
    }
    filter.outside_mpi = true;
    if (selection_make(selection->profile, &filter, &computing, &error) == 0) {
        print_screen(out, &ranks, &computing, result_path);
        selection_free(&computing);
    }
    selection_free(&ranks);
}

void first_screen_print(FILE *out, const struct profile *profile, const char *result_path)
{
    struct selection selection;
    struct error error;

    if (selection_make(profile, &(struct filter){0}, &selection, &error) < 0)
        return; /* only a filter can fail */
    first_screen_print_selection(out, &selection, result_path);
    selection_free(&selection);
}
