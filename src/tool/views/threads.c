/* The `threads` view. */
#include "common/base/alloc.h"
#include "tool/result/spinning.h"
#include "tool/views/event_columns.h"
#include "tool/views/summary.h"
#include "tool/views/tasks.h"
#include "tool/views/view.h"
#include "tool/views/wall_split.h"

enum { TID, PID, NAME, PROCESS, TRIGGERS };

static const struct column columns[] = {
    [TID] = {"tid", "TID", COLUMN_ID, SOURCE_KERNEL, false},
    [PID] = {"pid", NULL, COLUMN_ID, SOURCE_KERNEL, false},
    [NAME] = {"name", "Thread", COLUMN_TEXT, SOURCE_KERNEL, false},
    [PROCESS] = {"process", NULL, COLUMN_TEXT, SOURCE_KERNEL, false},
    [TRIGGERS] = {"triggers", NULL, COLUMN_LIST, SOURCE_SAMPLED, false},
};

/* In text the split takes the place of the CPU time's parts, which count spinning as work. */
static size_t add_split(const struct wall_split *split, struct table *table)
{
    static const char *const replaced[] = {"user_s", "kernel_s", "other_s", "cpu_s"};
    size_t first = table->columns.count;

    for (size_t i = 0; i < COUNT_OF(replaced) && split->is_known; i++)
        table->columns.items[table_find_column(table, replaced[i])].title = NULL;
    for (enum wall_part part = 0; part < WALL_PARTS; part++) {
        struct column column = wall_part_column(part);

        if (part == WALL_SPINNING && !split->sum.ns[part])
            column.title = NULL;
        table_add_columns(table, &column, 1);
    }
    if (split->is_known)
        table->legend = "Share is of the CPU time. Queued s is waiting for a CPU. The times from "
                        "User s to Queued s add up to the thread's life.";
    return first;
}

/* Such a thread has as much CPU time as any, but must not lead by it. */
static bool spins_idly(const struct task_table *tasks, size_t thread)
{
    const struct task_time *time = &tasks->times[thread];

    return time->hottest_ns > time->cost.ns / 2 &&
           spin_is_idle(function_spin(&tasks->selection->profile->functions.items[time->hottest]));
}

void view_threads(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    const struct profile *profile = selection->profile;
    uint32_t *groups = alloc_array(profile->threads.count, sizeof *groups);

    for (uint32_t i = 0; i < profile->threads.count; i++)
        groups[i] = i;
    table_add_columns(table, columns, COUNT_OF(columns));
    size_t rank = task_add_rank_column(selection, table);
    struct task_table tasks = task_table_begin(selection, groups, profile->threads.count, table);
    struct wall_split split = wall_split_of(selection);
    size_t first_part = add_split(&split, table);
    struct event_columns events = event_columns_add(selection, EVENTS_BY_THREAD, table);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        const struct process *process = &profile->processes.items[thread->process];
        struct task_life life = {thread->start_ns, thread->end_ns, thread->cpu_ns};
        union cell *row = selection->threads[i] ? task_table_add(&tasks, i, life) : NULL;

        if (!row)
            continue;
        row[TID] = cell_whole((uint64_t)thread->tid);
        row[PID] = cell_whole((uint64_t)process->pid);
        task_fill_rank(row, rank, profile, process);
        row[NAME] = cell_text(thread->name);
        row[PROCESS] = cell_text(process->name);
        row[TRIGGERS].list = trigger_names(thread->triggers);
        for (int part = 0; part < WALL_PARTS && split.is_known; part++)
            if (wall_life_ns(&split.threads[i]))
                row[first_part + part] = cell_whole(split.threads[i].ns[part]);
        VEC_LAST(&table->rows)->group = spins_idly(&tasks, i);
        event_columns_fill(&events, row, (uint32_t)i);
    }
    wall_split_free(&split);
    event_columns_free(&events);
    task_table_end(&tasks, NAME);
    free(groups);
}
