/* Merges the ranks' summaries up a binomial tree. Rows travel in small batches, so that a rank
 * with no memory for them can still take its messages, and leaves no other waiting. */
#include "compat/gptl/mpi/summary.h"

#include <stdlib.h>

enum { BATCH_ROWS = 32 };

static int batch_bytes(uint64_t rows_left)
{
    return (int)((rows_left < BATCH_ROWS ? rows_left : BATCH_ROWS) *
                 sizeof(struct gptl_summary_row));
}

static void send_part(const struct gptl_summary *part, const struct gptl_binding *mpi,
                      const struct gptl_team *team, int rank)
{
    bool is_sent = mpi->send(team, rank, &part->head, sizeof part->head);

    for (uint64_t at = 0; is_sent && at < part->head.row_count; at += BATCH_ROWS)
        is_sent = mpi->send(team, rank, part->rows + at, batch_bytes(part->head.row_count - at));
}

static bool receive_part(struct gptl_summary *part, const struct gptl_binding *mpi,
                         const struct gptl_team *team, int rank)
{
    static struct gptl_summary_row discarded[BATCH_ROWS];

    if (!mpi->receive(team, rank, &part->head, sizeof part->head))
        return false;
    part->rows = calloc(part->head.row_count + 1, sizeof *part->rows);
    for (uint64_t at = 0; at < part->head.row_count; at += BATCH_ROWS)
        if (!mpi->receive(team, rank, part->rows ? part->rows + at : discarded,
                          batch_bytes(part->head.row_count - at)))
            return false;
    return part->rows != NULL;
}

void gptl_summary_reduce(struct gptl_summary *summary, const struct gptl_binding *mpi,
                         const struct gptl_team *team)
{
    for (int64_t step = 1; step < team->size; step *= 2) {
        struct gptl_summary part = {0};

        if (team->rank & step) {
            send_part(summary, mpi, team, (int)(team->rank - step));
            return;
        }
        if (team->rank + step >= team->size)
            continue;
        if (receive_part(&part, mpi, team, (int)(team->rank + step)))
            gptl_summary_merge(summary, &part);
        else
            summary->head.is_broken = true;
        free(part.rows);
    }
}
