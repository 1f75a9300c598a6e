#include "compat/gptl/report/preamble.h"

#include "compat/gptl/events/columns.h"
#include "compat/gptl/memory.h"
#include "compat/gptl/output.h"
#include "compat/gptl/state.h"

static const char *clock_name(void)
{
    if (gptl.clock == GPTLplacebo)
        return "none (GPTLplacebo), so every elapsed time is 0";
    return region_clock_is_tsc() ? "the CPU's time-stamp counter" : "CLOCK_MONOTONIC";
}

static void explain(FILE *out, const struct gptl_table *table, bool is_flat)
{
    static const char *const places[] = {
        [GPTLfirst_parent] = "its first parent",
        [GPTLlast_parent] = "its newest parent",
        [GPTLmost_frequent] = "its most frequent parent",
        [GPTLfull_tree] = "each of its parents",
    };

    fputs("\nA row adds up the calls of one name that have ended, whatever their parents.\n"
          "Called counts them all; Recurse counts the inner, recursive ones, which are not timed.\n"
          "Times are in seconds. A row marked '!' has a further call that has not ended.\n",
          out);
    if (!is_flat)
        fprintf(out, "A row marked '*' has several parents, and stands under %s.\n",
                places[gptl_option(GPTLprint_method)]);
    if (gptl_option(GPTLcpu))
        fputs("The columns usr and sys hold the thread's own CPU time.\n", out);
    if (table->self_cost > 0)
        fprintf(out,
                "The columns selfOH and parentOH are lower bounds on what timing added to the\n"
                "timer's own time and to its parents': %.0f ns and %.0f ns a call, for readings.\n",
                1e9 * table->self_cost, 1e9 * table->parent_cost);
}

void gptl_print_preamble(FILE *out, const struct gptl_table *table, bool is_flat)
{
    struct gptl_memory memory;

    gptl_print_version(out);
    if (GPTLnum_errors() > 0 || GPTLnum_warn() > 0)
        fprintf(out, "WARNING: errors so far: %d; warnings: %d. The first are on stderr.\n",
                GPTLnum_errors(), GPTLnum_warn());
    if (is_flat)
        fputs("WARNING: timers were stopped out of nesting order, so the tables are flat.\n", out);
    fprintf(out, "Clock: %s\n", clock_name());
    gptl_print_event_sources(out);
    if (gptl_option(GPTLdopr_preamble))
        explain(out, table, is_flat);
    if (gptl_memory_read(&memory))
        fprintf(out, "\nProcess size=%f MB rss=%f MB\n", memory.size, memory.resident);
}
