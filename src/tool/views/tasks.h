/* What the views of threads and of processes share: time summed by groups of threads. */
#ifndef SONDE_VIEWS_TASKS_H
#define SONDE_VIEWS_TASKS_H

#include "tool/views/selection.h"
#include "tool/views/table.h"

struct task_time {
    struct cost cost; /* remainders included */
    uint64_t attributed_ns;
    uint32_t hottest; /* the function with the most time of its own, if `hottest_ns` is not 0 */
    uint64_t hottest_ns;
};

/* What the kernel knows of a thread or process. */
struct task_life {
    uint64_t start_ns, end_ns, cpu_ns;
};

struct task_table {
    const struct selection *selection;
    struct table *table;
    size_t first_column, count;
    struct task_time *times; /* by group, and then one for the time that is in none */
};

/* Sums the time of `count` groups, to which `groups` assigns each thread, and adds the columns for
 * it after the view's own. */
struct task_table task_table_begin(const struct selection *selection, const uint32_t *groups,
                                   size_t count, struct table *table);
/* Returns the group's row for the view to complete, or NULL if the filters leave it out. */
union cell *task_table_add(const struct task_table *tasks, size_t group, struct task_life life);
/* Adds a column for the rank, after the view's own, if the run was an MPI job; else returns NONE.
 */
size_t task_add_rank_column(const struct selection *selection, struct table *table);
void task_fill_rank(union cell *row, size_t column, const struct profile *profile,
                    const struct process *process);
/* Adds a row for the time that is in no group, if there is any. */
void task_table_end(struct task_table *tasks, size_t name_column);

#endif
