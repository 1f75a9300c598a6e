/* The `ranks` view. */
#include "common/base/alloc.h"
#include "tool/views/balance.h"
#include "tool/views/columns.h"
#include "tool/views/view.h"

enum {
    RANK,
    HOST,
    STATE,
    SHOWN_STATE,
    OFFSET,
    WALL,
    USEFUL,
    MPI,
    MPI_PERCENT,
    CPU,
    MPI_CPU,
    CALLS,
    BYTES
};

static const struct column columns[] = {
    [RANK] = {"rank", "Rank", COLUMN_ID, SOURCE_EXACT, false},
    [HOST] = {"host", "Host", COLUMN_TEXT, SOURCE_KERNEL, false},
    [STATE] = {"state", NULL, COLUMN_TEXT, SOURCE_EXACT, false},
    [SHOWN_STATE] = {NULL, "State", COLUMN_TEXT, SOURCE_EXACT, false},
    [OFFSET] = {"clock_offset_s", NULL, COLUMN_MOMENT, SOURCE_TIMED, false},
    [WALL] = {"wall_s", NULL, COLUMN_SECONDS, SOURCE_TIMED, false},
    [USEFUL] = {"useful_s", "Useful s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [MPI] = {"mpi_s", "MPI s", COLUMN_SECONDS, SOURCE_TIMED, false},
    [MPI_PERCENT] = {"mpi_percent", "MPI", COLUMN_PERCENT, SOURCE_TIMED, true},
    [CPU] = {"cpu_s", "CPU s", COLUMN_SECONDS, SOURCE_KERNEL, false},
    [MPI_CPU] = {"mpi_cpu_s", "MPI CPU s", COLUMN_SECONDS, SOURCE_SAMPLED, true},
    [CALLS] = {"calls", "Calls", COLUMN_COUNT, SOURCE_EXACT, false},
    [BYTES] = {"message_bytes", "Bytes", COLUMN_COUNT, SOURCE_EXACT, false},
};

struct rank_row {
    const struct rank *rank;      /* NULL if it has no record */
    const struct rank_time *time; /* NULL if it is not known */
    uint64_t cpu_ns, mpi_cpu_ns, calls, bytes;
};

static bool has_account(const struct filter *filter)
{
    return !filter_cuts_threads(filter) && !filter->threads.count;
}

static void sum_threads(const struct selection *selection, struct rank_row *rows)
{
    const struct profile *profile = selection->profile;
    struct rank_list list = rank_list_of(selection, RANKS_SAMPLED);
    bool is_accounted = has_account(&selection->filter);

    VEC_EACH(sample, &profile->samples) {
        uint32_t place = sample->thread == NONE ? NONE : list.place_of_thread[sample->thread];

        if (place == NONE || !selection_holds(selection, sample))
            continue;
        struct rank_row *row = &rows[list.ranks.items[place]->number];
        row->cpu_ns += is_accounted ? 0 : sample->weight_ns;
        row->mpi_cpu_ns += sample->flags & SAMPLE_MPI ? sample->weight_ns : 0;
    }
    VEC_EACH(call, &profile->mpi_calls) {
        uint32_t place = list.place_of_thread[call->thread];

        if (place != NONE && selection->threads[call->thread]) {
            rows[list.ranks.items[place]->number].calls += call->calls;
            rows[list.ranks.items[place]->number].bytes += call->bytes;
        }
    }
    for (size_t i = 0; i < profile->processes.count && is_accounted; i++) {
        const struct process *process = &profile->processes.items[i];

        if (process->rank != NONE && selection->processes[i])
            rows[profile->ranks.items[process->rank].number].cpu_ns += process->cpu_ns;
    }
    rank_list_free(&list);
}

static void add_row(struct table *table, uint32_t number, const struct rank_row *sums)
{
    static const char *const states[] = {"finished", "ended_early", "missing", "unmeasured"};
    enum rank_state state = sums->rank ? sums->rank->state : RANK_MISSING;
    union cell *row = table_add_row(table, NONE);

    row[RANK] = cell_whole(number);
    row[STATE] = cell_text(states[state]);
    row[SHOWN_STATE] = state == RANK_FINISHED ? CELL_ABSENT : row[STATE];
    row[HOST] = cell_text(sums->rank && *sums->rank->host ? sums->rank->host : NULL);
    if (!sums->rank || state == RANK_MISSING)
        return;
    row[OFFSET].whole = sums->rank->clock_offset_ns;
    row[CPU] = cell_whole(sums->cpu_ns);
    if (state != RANK_UNMEASURED)
        row[MPI_CPU] = cell_whole(sums->mpi_cpu_ns);
    if (!sums->time)
        return;
    row[WALL] = cell_whole(sums->time->wall_ns);
    row[USEFUL] = cell_whole(sums->time->useful_ns);
    row[MPI] = cell_whole(sums->time->mpi_ns);
    row[MPI_PERCENT] = cell_percent(sums->time->mpi_ns, sums->time->wall_ns);
    row[CALLS] = cell_whole(sums->calls);
    row[BYTES] = cell_whole(sums->bytes);
}

void view_ranks(const struct view_request *request, struct table *table)
{
    const struct selection *selection = request->selection;
    struct rank_row *rows = alloc_array(selection->rank_count, sizeof *rows);
    struct balance balance = balance_of(selection);

    table_add_columns(table, columns, COUNT_OF(columns));
    if (!has_account(&selection->filter))
        table->columns.items[CPU].source = columns_time_source(selection);
    table->sort_column = RANK;
    table->if_empty = selection->rank_count ? NULL : NO_JOB;
    table->legend = filter_cuts_calls(&selection->filter)
                        ? "MPI's timers cover the whole run, so --time, --region and --function "
                          "leave only the sampled CPU time."
                        : "Useful s and MPI s are wall time from MPI_Init to MPI_Finalize. CPU s "
                          "is of the rank's whole life, and MPI CPU s is its part inside MPI.";
    VEC_EACH(rank, &selection->profile->ranks)
        rows[rank->number].rank = rank;
    for (size_t place = 0; place < balance.list.ranks.count; place++)
        rows[balance.list.ranks.items[place]->number].time = &balance.times[place];
    sum_threads(selection, rows);
    for (uint32_t number = 0; number < selection->rank_count; number++)
        if (selection->ranks[number])
            add_row(table, number, &rows[number]);
    balance_free(&balance);
    free(rows);
}
