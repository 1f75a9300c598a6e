#include "compat/gptl/mpi/summary.h"

#include "compat/gptl/events/counting.h"
#include "compat/gptl/process.h"

#include <stdlib.h>
#include <string.h>

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct gptl_summary_row *)left)->name,
                  ((const struct gptl_summary_row *)right)->name);
}

static void range_merge(struct gptl_range *range, const struct gptl_range *later)
{
    if (!later->has_values)
        return;
    if (!range->has_values || later->greatest.value > range->greatest.value)
        range->greatest = later->greatest;
    if (!range->has_values || later->least.value < range->least.value)
        range->least = later->least;
    range->has_values = true;
}

static void range_add(struct gptl_range *range, double value, int rank, int thread)
{
    struct gptl_extreme only = {value, rank, thread};

    range_merge(range, &(struct gptl_range){true, only, only});
}

static void add_thread(struct gptl_summary_row *row, const struct gptl_totals *totals, int thread,
                       double seconds_per_tick)
{
    const int64_t *counts = gptl_choice.event_count ? gptl_counts(totals) : NULL;
    int rank = row->first_rank;

    row->calls += totals->calls;
    if (totals->is_running || totals->was_left_running)
        row->running_rank = rank;
    range_add(&row->wall, (double)totals->ticks * seconds_per_tick, rank, thread);
    row->mean = row->wall.greatest.value;
    for (int i = 0; i < gptl_choice.event_count; i++) {
        const struct gptl_event *event = &gptl_choice.events[i];
        if (!counts)
            row->lacks_counts = true;
        else if (event->divisor < 0 || counts[event->divisor] != 0)
            range_add(&row->events[i], gptl_event_value(event, counts), rank, thread);
    }
}

static bool read_rows(struct gptl_summary *summary, const struct gptl_process *process, int rank)
{
    double seconds_per_tick = gptl_seconds_per_tick();

    if (!(summary->rows = calloc(process->name_count + 1, sizeof *summary->rows)))
        return false;
    for (size_t i = 0; i < process->name_count; i++) {
        struct gptl_summary_row *row = &summary->rows[summary->head.row_count];
        const char *name = process->sums[i].name;
        /* Only a region of sonde.h can be longer, and cut short it might pass for another. */
        if (strlen(name) > GPTL_NAME_MOST)
            continue;
        *row = (struct gptl_summary_row){
            .first_rank = rank, .first_place = (int)i, .rank_count = 1, .running_rank = -1};
        memcpy(row->name, name, strlen(name));
        for (int index = 0; index < process->thread_count; index++) {
            const struct gptl_timer *timer = gptl_thread_find(&process->threads[index], name);
            if (timer)
                add_thread(row, &timer->totals, index, seconds_per_tick);
        }
        summary->head.row_count++;
    }
    qsort(summary->rows, summary->head.row_count, sizeof *summary->rows, by_name);
    summary->head.is_threaded = process->thread_count > 1;
    summary->head.event_count = gptl_choice.event_count;
    for (int i = 0; i < gptl_choice.event_count; i++)
        memcpy(summary->head.events[i], gptl_choice.events[i].name, COUNTER_NAME_BYTES);
    return true;
}

const char *gptl_summary_read(struct gptl_summary *summary, int rank)
{
    struct gptl_process process = {0};
    const char *fault = NULL;

    *summary = (struct gptl_summary){.head = {.rank_count = 1, .first_missing = rank}};
    if (!gptl.is_initialized)
        fault = "GPTLinitialize has not been called";
    else if (!gptl_process_read(&process) || !read_rows(summary, &process, rank))
        fault = "there is no memory for this rank's timers";
    gptl_process_free(&process);
    summary->head.missing_count = fault != NULL;
    return fault;
}

/* The variances are joined by Chan's formula, which loses no digits to cancellation. */
static void merge_row(struct gptl_summary_row *row, const struct gptl_summary_row *later)
{
    double gap = later->mean - row->mean;
    double share = (double)later->rank_count / (row->rank_count + later->rank_count);

    row->squares += later->squares + gap * gap * row->rank_count * share;
    row->mean += gap * share;
    row->rank_count += later->rank_count;
    row->calls += later->calls;
    row->lacks_counts |= later->lacks_counts;
    if (row->running_rank < 0)
        row->running_rank = later->running_rank;
    range_merge(&row->wall, &later->wall);
    for (int i = 0; i < GPTL_EVENTS_MOST; i++)
        range_merge(&row->events[i], &later->events[i]);
}

/* Adds the event if it is new. Returns -1 if there is no room. */
static int place_of_event(struct gptl_summary_head *head, const char name[COUNTER_NAME_BYTES])
{
    for (int i = 0; i < head->event_count; i++)
        if (strcmp(head->events[i], name) == 0)
            return i;
    if (head->event_count == GPTL_EVENTS_MOST) {
        head->has_dropped_events = true;
        return -1;
    }
    memcpy(head->events[head->event_count], name, COUNTER_NAME_BYTES);
    return head->event_count++;
}

/* Ranks may count different events, or the same in another order. */
static void align_events(struct gptl_summary_head *head, struct gptl_summary *part)
{
    int places[GPTL_EVENTS_MOST], count = part->head.event_count;

    for (int i = 0; i < count; i++)
        places[i] = place_of_event(head, part->head.events[i]);
    for (size_t r = 0; r < part->head.row_count; r++) {
        struct gptl_range moved[GPTL_EVENTS_MOST] = {0};
        for (int i = 0; i < count; i++)
            if (places[i] >= 0)
                moved[places[i]] = part->rows[r].events[i];
        memcpy(part->rows[r].events, moved, sizeof moved);
    }
}

static void merge_head(struct gptl_summary_head *head, const struct gptl_summary_head *later)
{
    if (!head->missing_count)
        head->first_missing = later->first_missing;
    head->missing_count += later->missing_count;
    head->rank_count += later->rank_count;
    head->is_threaded |= later->is_threaded;
    head->is_broken |= later->is_broken;
    head->has_dropped_events |= later->has_dropped_events;
}

void gptl_summary_merge(struct gptl_summary *summary, struct gptl_summary *part)
{
    size_t known = summary->head.row_count;
    struct gptl_summary_row *rows =
        reallocarray(summary->rows, known + part->head.row_count + 1, sizeof *rows);

    merge_head(&summary->head, &part->head);
    if (!rows) {
        summary->head.is_broken = true;
        return;
    }
    summary->rows = rows;
    align_events(&summary->head, part);
    for (size_t i = 0; i < part->head.row_count; i++) {
        struct gptl_summary_row *row = bsearch(&part->rows[i], rows, known, sizeof *rows, by_name);
        if (row)
            merge_row(row, &part->rows[i]);
        else
            rows[summary->head.row_count++] = part->rows[i];
    }
    qsort(rows, summary->head.row_count, sizeof *rows, by_name);
}
