#include "compat/gptl/report/columns.h"

#include "compat/gptl/events/columns.h"
#include "compat/gptl/mpi/call_timers.h"
#include "compat/gptl/state.h"

enum { ALL, RECURSIVE };
enum { USER = 1, SYSTEM = 2 };
enum { TOTAL, GREATEST, LEAST };
enum { SELF, PARENT };

static void print_seconds(FILE *out, double seconds)
{
    fprintf(out, seconds < 0.01 ? " %8.2e" : " %8.3f", seconds);
}

static void print_calls(FILE *out, struct gptl_cell cell)
{
    uint64_t count = cell.argument == ALL ? cell.totals->calls : cell.totals->recursive_calls;

    fputc(' ', out);
    if (count == 0 && cell.argument == RECURSIVE)
        fputs("       -", out);
    else
        gptl_print_count(out, count);
}

static void print_cpu(FILE *out, struct gptl_cell cell)
{
    fprintf(out, " %8.1e",
            (cell.argument & USER ? gptl_user_seconds(cell.totals->metered) : 0) +
                (cell.argument & SYSTEM ? gptl_system_seconds(cell.totals->metered) : 0));
}

static void print_wall(FILE *out, struct gptl_cell cell)
{
    uint64_t ticks = cell.argument == TOTAL      ? cell.totals->ticks
                     : cell.argument == GREATEST ? cell.totals->greatest
                                                 : cell.totals->least;

    print_seconds(out, (double)ticks * cell.table->seconds_per_tick);
}

static void print_percent(FILE *out, struct gptl_cell cell)
{
    double whole = (double)cell.table->whole_ticks;

    fprintf(out, " %8.2f", whole > 0 ? 100 * (double)cell.totals->ticks / whole : 0);
}

static double timed_calls(const struct gptl_totals *totals)
{
    return (double)(totals->calls - totals->recursive_calls);
}

static void print_overhead(FILE *out, struct gptl_cell cell)
{
    double cost = cell.argument == SELF ? cell.table->self_cost : cell.table->parent_cost;

    print_seconds(out, cost * timed_calls(cell.totals));
}

double gptl_overhead(const struct gptl_table *table, const struct gptl_totals *totals)
{
    return (table->self_cost + table->parent_cost) * timed_calls(totals);
}

static void read_clock(void)
{
    region_ticks();
}

/* The best of a few rounds, since the thread may lose its CPU in one. */
static double ticks_of(void (*action)(void))
{
    enum { ROUNDS = 5, TURNS = 100 };
    uint64_t best = UINT64_MAX;

    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = region_ticks();
        for (int turn = 0; turn < TURNS; turn++)
            action();
        uint64_t ticks = region_ticks() - start;
        best = ticks < best ? ticks : best;
    }
    return (double)best / TURNS;
}

/* One clock reading falls inside a call's time. The other, and the meters, fall outside it. */
static void measure_costs(struct gptl_table *table)
{
    table->self_cost = ticks_of(read_clock) * table->seconds_per_tick;
    table->parent_cost = table->self_cost;
    if (gptl_has_meters())
        table->parent_cost += 2 * ticks_of(gptl_meters_try) * table->seconds_per_tick;
}

static void add_wall_columns(struct gptl_table *table, const struct gptl_timer *first)
{
    gptl_table_add(table, "Wall", print_wall, TOTAL);
    gptl_table_add(table, "max", print_wall, GREATEST);
    gptl_table_add(table, "min", print_wall, LEAST);
    if (gptl_option(GPTLpercent) && first) {
        char heading[GPTL_HEADING_BYTES];
        snprintf(heading, sizeof heading, "%%_of_%.4s", first->name);
        gptl_table_add(table, heading, print_percent, 0);
        table->whole_ticks = table->seconds_per_tick > 0 ? first->totals.ticks : 0;
    }
    if (gptl_option(GPTLoverhead)) {
        measure_costs(table);
        gptl_table_add(table, "selfOH", print_overhead, SELF);
        gptl_table_add(table, "parentOH", print_overhead, PARENT);
    }
}

void gptl_table_init(struct gptl_table *table, const struct gptl_timer *first)
{
    *table = (struct gptl_table){.seconds_per_tick = gptl_seconds_per_tick()};
    gptl_table_add(table, "Called", print_calls, ALL);
    gptl_table_add(table, "Recurse", print_calls, RECURSIVE);
    if (gptl_option(GPTLcpu)) {
        gptl_table_add(table, "usr", print_cpu, USER);
        gptl_table_add(table, "sys", print_cpu, SYSTEM);
        gptl_table_add(table, "usr+sys", print_cpu, USER | SYSTEM);
    }
    if (gptl_option(GPTLwall))
        add_wall_columns(table, first);
    gptl_add_bytes_column(table);
    gptl_add_event_columns(table);
}
