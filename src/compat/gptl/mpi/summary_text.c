/* The summary in GPTL's layout. */
#include "compat/gptl/events/columns.h"
#include "compat/gptl/mpi/summary.h"
#include "compat/gptl/output.h"

#include <inttypes.h>
#include <stdlib.h>

static int by_first_use(const void *left, const void *right)
{
    const struct gptl_summary_row *a = left, *b = right;

    return a->first_rank != b->first_rank ? a->first_rank - b->first_rank
                                          : a->first_place - b->first_place;
}

static void print_prose(FILE *out, const struct gptl_summary_head *head)
{
    gptl_print_version(out);
    fprintf(out, "Total ranks in communicator=%d\n", head->rank_count);
    if (head->missing_count)
        fprintf(out, "WARNING: ranks left out after an error: %d. The first is rank %d.\n",
                head->missing_count, head->first_missing);
    if (head->has_dropped_events)
        fprintf(out, "WARNING: the ranks count over %d events between them; some are left out.\n",
                GPTL_EVENTS_MOST);
    gptl_print_event_sources(out);
    fputs("A row covers the ranks that have the timer, and adds up their calls. Times are in\n"
          "seconds. The mean and the sample deviation take each rank's slowest thread; the\n"
          "extremes are over all threads. Ranks are numbered as in the communicator.\n\n",
          out);
}

static void print_range_headings(FILE *out, const char *subject, bool is_threaded)
{
    for (int end = 0; end < 2; end++) {
        fputc(' ', out);
        for (int width = gptl_name_width(subject); width < 6; width++)
            fputc(' ', out);
        gptl_print_name(out, subject, 0);
        fprintf(out, "%s %s", end ? "min" : "max", is_threaded ? "(rank  thread)" : "(rank  )");
    }
}

/* `width` is that of the value's heading. */
static void print_range(FILE *out, const struct gptl_range *range, int width, bool is_time,
                        bool is_threaded)
{
    for (int end = 0; end < 2; end++) {
        const struct gptl_extreme *extreme = end ? &range->least : &range->greatest;
        if (!range->has_values) {
            fprintf(out, " %*s (     -%s)", width, "-", is_threaded ? "     -" : "");
            continue;
        }
        fprintf(out, is_time ? " %*.3f (%6d" : " %*.2e (%6d", width, extreme->value, extreme->rank);
        if (is_threaded)
            fprintf(out, " %5d", extreme->thread);
        fputc(')', out);
    }
}

static void print_row(FILE *out, const struct gptl_summary_head *head,
                      const struct gptl_summary_row *row)
{
    enum { VALUE_WIDTH = 9 };

    if (row->running_rank >= 0) {
        fprintf(out, " NOT PRINTED: a call has not ended on rank %d\n", row->running_rank);
        return;
    }
    fprintf(out, " %8" PRIu64 " %6d %9.3f %9.3f", row->calls, row->rank_count, row->mean,
            row->rank_count > 1 ? __builtin_sqrt(row->squares / (row->rank_count - 1)) : 0);
    print_range(out, &row->wall, VALUE_WIDTH, true, head->is_threaded);
    for (int i = 0; i < head->event_count; i++) {
        int width = gptl_name_width(gptl_event_heading(head->events[i])) + 3;
        print_range(out, row->lacks_counts ? &(struct gptl_range){0} : &row->events[i],
                    width > VALUE_WIDTH ? width : VALUE_WIDTH, false, head->is_threaded);
    }
    fputc('\n', out);
}

bool gptl_summary_print(FILE *out, void *context)
{
    struct gptl_summary *summary = context;
    const struct gptl_summary_head *head = &summary->head;
    int name_width = gptl_name_width("name");

    if (summary->rows)
        qsort(summary->rows, head->row_count, sizeof *summary->rows, by_first_use);
    for (size_t i = 0; summary->rows && i < head->row_count; i++) {
        int width = gptl_name_width(summary->rows[i].name);
        name_width = width > name_width ? width : name_width;
    }
    print_prose(out, head);
    fprintf(out, "%-*s   ncalls nranks mean_time   std_dev", name_width, "name");
    print_range_headings(out, "wall", head->is_threaded);
    for (int i = 0; i < head->event_count; i++)
        print_range_headings(out, gptl_event_heading(head->events[i]), head->is_threaded);
    fputc('\n', out);
    for (size_t i = 0; summary->rows && i < head->row_count; i++) {
        gptl_print_name(out, summary->rows[i].name, name_width);
        print_row(out, head, &summary->rows[i]);
    }
    return true;
}
