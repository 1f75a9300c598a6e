#include "compat/gptl/events/columns.h"

#include "compat/gptl/events/counting.h"
#include "compat/gptl/state.h"

#include <string.h>

static const char no_value[] = "        -";

static void print_event(FILE *out, struct gptl_cell cell)
{
    const struct gptl_event *event = &gptl_choice.events[cell.argument];
    const int64_t *counts = gptl_counts(cell.totals);

    if (!counts || (event->divisor >= 0 && counts[event->divisor] == 0)) {
        fputs(no_value, out);
        return;
    }
    double value = gptl_event_value(event, counts);
    fprintf(out, event->divisor < 0 && value > -1e6 && value < 1e6 ? " %8.0f" : " %8.2e", value);
}

static void print_rate(FILE *out, struct gptl_cell cell)
{
    const int64_t *counts = gptl_counts(cell.totals);
    double seconds = (double)cell.totals->ticks * cell.table->seconds_per_tick;

    if (!counts || seconds <= 0) {
        fputs(no_value, out);
        return;
    }
    double rate = 1e-6 * gptl_event_value(&gptl_choice.events[cell.argument], counts) / seconds;
    fprintf(out, rate == 0 || (rate >= 0.01 && rate < 99999) ? " %8.2f" : " %8.2e", rate);
}

const char *gptl_event_heading(const char *name)
{
    const char *library_end = strrchr(name, ':');

    if (strncmp(name, "PAPI_", 5) == 0 || strncmp(name, "GPTL_", 5) == 0)
        return name + 5;
    return strncmp(name, "sde:::", 6) == 0 && library_end[1] ? library_end + 1 : name;
}

void gptl_add_event_columns(struct gptl_table *table)
{
    for (int i = 0; i < gptl_choice.event_count; i++) {
        const struct gptl_event *event = &gptl_choice.events[i];
        gptl_table_add(table, gptl_event_heading(event->name), print_event, i);
        if (event->divisor < 0 && gptl_option(GPTLpersec) && gptl_option(GPTLwall))
            gptl_table_add(table, "e6_/_sec", print_rate, i);
    }
}

static void print_source(FILE *out, int place)
{
    const struct counter_event *counter = &gptl_choice.counters[place];

    gptl_print_name(out, counter->name, 0);
    fprintf(out, " (%s%s%s%s)", counter_origin(counter), *counter->unit ? ", in " : "",
            counter->unit, gptl_counter_was_scaled(place) ? ", multiplexed and scaled" : "");
}

void gptl_print_event_sources(FILE *out)
{
    for (int i = 0; i < gptl_choice.event_count; i++) {
        const struct gptl_event *event = &gptl_choice.events[i];
        fputs("Event ", out);
        gptl_print_name(out, event->name, 0);
        fputs(": ", out);
        print_source(out, event->counter);
        if (event->divisor >= 0) {
            fputs(" / ", out);
            print_source(out, event->divisor);
        }
        fputc('\n', out);
    }
}
