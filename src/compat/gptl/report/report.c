/* The report of one process. Titles, headings and rows are what GPTL's users' scripts look for. */
#include "compat/gptl/messages.h"
#include "compat/gptl/output.h"
#include "compat/gptl/process.h"
#include "compat/gptl/report/columns.h"
#include "compat/gptl/report/outline.h"
#include "compat/gptl/report/preamble.h"
#include "compat/gptl/state.h"

#include <inttypes.h>

enum { INDENT = 2, PARENT_WIDTH = 32, ID_MOST = 999999, FIRST_ROUNDED_TOTAL = 100000000 };

struct report {
    FILE *out;
    struct gptl_process process;
    struct gptl_table table;
    int name_width; /* of the table being printed, with the indentation */
};

static bool shows_overhead(void)
{
    return gptl_option(GPTLwall) && gptl_option(GPTLoverhead);
}

static struct gptl_totals sum_of(const struct gptl_timer *timers, size_t count)
{
    struct gptl_totals sum = {0};

    for (size_t i = 0; i < count; i++)
        gptl_totals_add(&sum, &timers[i].totals);
    return sum;
}

static void widen(void *context, const struct gptl_timer *timer, int level)
{
    struct report *report = context;
    int width = INDENT * level + gptl_name_width(timer->name);

    report->name_width = width > report->name_width ? width : report->name_width;
}

static void print_row(void *context, const struct gptl_timer *timer, int level)
{
    const struct report *report = context;
    bool is_running = timer->totals.is_running || timer->totals.was_left_running;
    bool has_parents = timer->parent_count > 1 && !report->process.has_crossed;

    fprintf(report->out, "%c %*s", is_running ? '!' : has_parents ? '*' : ' ', INDENT * level, "");
    gptl_print_name(report->out, timer->name, report->name_width - INDENT * level);
    gptl_print_cells(report->out, &report->table, &timer->totals);
}

static bool print_thread(struct report *report, int index)
{
    const struct gptl_thread *thread = &report->process.threads[index];
    struct gptl_totals sum = sum_of(thread->timers, thread->timer_count);
    FILE *out = report->out;

    report->name_width = 0;
    if (!gptl_outline(thread, report->process.has_crossed, widen, report))
        return false;
    fprintf(out, "\nStats for thread %d:\n  %*s", index, report->name_width, "");
    gptl_print_headings(out, &report->table);
    if (!gptl_outline(thread, report->process.has_crossed, print_row, report))
        return false;
    if (shows_overhead())
        fprintf(out, "Overhead sum = %9.3g wallclock seconds\n",
                gptl_overhead(&report->table, &sum));
    if (sum.calls < FIRST_ROUNDED_TOTAL)
        fprintf(out, "Total calls  = %" PRIu64 "\n", sum.calls);
    else
        fprintf(out, "Total calls  = %9.3e\n", (double)sum.calls);
    return true;
}

static bool is_threaded(const struct gptl_process *process, const char *name)
{
    for (int index = 1; index < process->thread_count; index++)
        if (gptl_thread_find(&process->threads[index], name))
            return true;
    return false;
}

static void print_threads_of(const struct report *report, const struct gptl_timer *sum)
{
    for (int index = 0; index < report->process.thread_count; index++) {
        const struct gptl_timer *timer =
            gptl_thread_find(&report->process.threads[index], sum->name);
        if (!timer)
            continue;
        fprintf(report->out, "%03d ", index);
        gptl_print_name(report->out, timer->name, report->name_width);
        gptl_print_cells(report->out, &report->table, &timer->totals);
    }
    fputs("SUM ", report->out);
    gptl_print_name(report->out, sum->name, report->name_width);
    gptl_print_cells(report->out, &report->table, &sum->totals);
    fputc('\n', report->out);
}

static void print_overheads(const struct report *report)
{
    double all = 0;

    for (int index = 0; index < report->process.thread_count; index++) {
        const struct gptl_thread *thread = &report->process.threads[index];
        struct gptl_totals sum = sum_of(thread->timers, thread->timer_count);
        double seconds = gptl_overhead(&report->table, &sum);
        fprintf(report->out, "OVERHEAD.%03d (wallclock seconds) = %9.3g\n", index, seconds);
        all += seconds;
    }
    fprintf(report->out, "OVERHEAD.SUM (wallclock seconds) = %9.3g\n", all);
}

static void print_by_timer(struct report *report)
{
    const struct gptl_process *process = &report->process;

    report->name_width = 0;
    for (size_t i = 0; i < process->name_count; i++)
        if (is_threaded(process, process->sums[i].name))
            widen(report, &process->sums[i], 0);
    fprintf(report->out, "\nSame stats sorted by timer for threaded regions:\nThd %*s",
            report->name_width, "");
    gptl_print_headings(report->out, &report->table);
    for (size_t i = 0; i < process->name_count; i++)
        if (is_threaded(process, process->sums[i].name))
            print_threads_of(report, &process->sums[i]);
    if (shows_overhead())
        print_overheads(report);
}

static void print_relative(FILE *out, uint64_t calls, const char *gap, const char *name)
{
    gptl_print_count(out, calls);
    fputs(gap, out);
    gptl_print_name(out, name, PARENT_WIDTH);
    fputc('\n', out);
}

static void print_parents(FILE *out, const struct gptl_thread *thread, int index)
{
    bool has_title = false;
    uint64_t calls = 0;

    for (size_t i = 0; i < thread->link_count; i++) {
        const struct gptl_link *link = &thread->links[i];
        const struct gptl_timer *child = &thread->timers[link->child];
        if (child->parent_count < 2)
            continue;
        if (!has_title)
            fprintf(out,
                    "\nMultiple parent info for thread %d:\nEach group has the starts from each "
                    "parent, then their sum and the timer, indented.\n\n",
                    index);
        has_title = true;
        calls += link->calls;
        print_relative(out, link->calls, " ",
                       link->parent < thread->timer_count ? thread->timers[link->parent].name
                                                          : "GPTL_ROOT");
        if (i + 1 == thread->link_count || link[1].child != link->child) {
            print_relative(out, calls, "   ", child->name);
            fputc('\n', out);
            calls = 0;
        }
    }
}

static void print_sizes(FILE *out, const struct gptl_process *process)
{
    fputc('\n', out);
    for (int index = 0; index < process->thread_count; index++)
        fprintf(out, "Thread %d holds %zu timers on %zu call paths.\n", index,
                process->threads[index].timer_count, process->threads[index].path_count);
}

static const struct gptl_timer *first_timer(const struct gptl_process *process)
{
    for (int index = 0; index < process->thread_count; index++)
        if (process->threads[index].timer_count)
            return process->threads[index].timers;
    return NULL;
}

static bool print_sections(struct report *report)
{
    const struct gptl_process *process = &report->process;

    gptl_table_init(&report->table, first_timer(process));
    gptl_print_preamble(report->out, &report->table, process->has_crossed);
    for (int index = 0; index < process->thread_count; index++)
        if (!print_thread(report, index))
            return false;
    if (gptl_option(GPTLdopr_threadsort) && process->thread_count > 1)
        print_by_timer(report);
    if (gptl_option(GPTLdopr_multparent) && !process->has_crossed)
        for (int index = 0; index < process->thread_count; index++)
            print_parents(report->out, &process->threads[index], index);
    if (gptl_option(GPTLdopr_collision))
        print_sizes(report->out, process);
    return true;
}

static bool print_report(FILE *out, void *context)
{
    struct report report = {.out = out};
    bool is_whole = gptl_process_read(&report.process) && print_sections(&report);

    (void)context;
    gptl_process_free(&report.process);
    return is_whole;
}

PUBLIC int GPTLpr_file(const char *path)
{
    if (!gptl_is_ready(__func__))
        return -1;
    return path ? gptl_output(__func__, path, print_report, NULL) : gptl_null_error(__func__);
}

PUBLIC int GPTLpr(int id)
{
    char path[32] = "stderr";

    if (!gptl_is_ready(__func__))
        return -1;
    if (id >= 0 && id <= ID_MOST)
        snprintf(path, sizeof path, "timing.%06d", id);
    else
        gptl_warn(__func__, "%d is not from 0 to %d, so the report goes to stderr", id, ID_MOST);
    return gptl_output(__func__, path, print_report, NULL);
}
