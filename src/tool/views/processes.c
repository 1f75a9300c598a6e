/* The `processes` view: a row for each program that a process ran. */
#include "common/base/alloc.h"
#include "tool/views/arguments.h"
#include "tool/views/tasks.h"
#include "tool/views/view.h"

enum { PID, PARENT_PID, NAME, ARGUMENTS, COMMAND, THREADS };

static const struct column columns[] = {
    [PID] = {"pid", "PID", COLUMN_ID, SOURCE_KERNEL, false},
    [PARENT_PID] = {"parent_pid", NULL, COLUMN_ID, SOURCE_KERNEL, false},
    [NAME] = {"name", "Program", COLUMN_TEXT, SOURCE_KERNEL, false},
    [ARGUMENTS] = {NULL, "Differs by", COLUMN_TEXT, SOURCE_KERNEL, false},
    [COMMAND] = {"command", NULL, COLUMN_TEXT, SOURCE_KERNEL, false},
    [THREADS] = {"threads", NULL, COLUMN_COUNT, SOURCE_EXACT, false},
};

/* The threads of one process that --thread and --process pass. */
struct members {
    uint64_t count, cpu_ns;
};

void view_processes(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    const struct profile *profile = selection->profile;
    uint32_t *groups = alloc_array(profile->threads.count, sizeof *groups);
    struct members *members = alloc_array(profile->processes.count, sizeof *members);
    const char **arguments = arguments_that_differ(profile, &table->text);

    for (size_t i = 0; i < profile->threads.count; i++) {
        groups[i] = profile->threads.items[i].process;
        members[groups[i]].count += selection->threads[i];
        members[groups[i]].cpu_ns += selection->threads[i] ? profile->threads.items[i].cpu_ns : 0;
    }
    table_add_columns(table, columns, COUNT_OF(columns));
    size_t rank = task_add_rank_column(selection, table);
    struct task_table tasks = task_table_begin(selection, groups, profile->processes.count, table);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        struct task_life life = {process->start_ns, process->end_ns,
                                 selection->filter.threads.count ? members[i].cpu_ns
                                                                 : process->cpu_ns};
        union cell *row = selection->processes[i] ? task_table_add(&tasks, i, life) : NULL;

        if (!row)
            continue;
        row[PID] = cell_whole((uint64_t)process->pid);
        row[PARENT_PID] = cell_whole((uint64_t)process->parent_pid);
        task_fill_rank(row, rank, profile, process);
        row[NAME] = cell_text(process->name);
        row[ARGUMENTS] = arguments[i] ? cell_text(arguments[i]) : CELL_ABSENT;
        row[COMMAND] = cell_text(process->command);
        row[THREADS] = cell_whole(members[i].count);
    }
    task_table_end(&tasks, NAME);
    free(arguments);
    free(members);
    free(groups);
}
