/* GPTL's collective calls, for C and Fortran. An error may end the process, so a rank does its
 * share of the communication first, and reports its own faults afterwards. */
#include "compat/gptl/fortran/entry.h"
#include "compat/gptl/messages.h"
#include "compat/gptl/mpi/call_timers.h"
#include "compat/gptl/mpi/summary.h"
#include "compat/gptl/output.h"
#include "compat/gptl/timing.h"

#include <errno.h>
#include <stdlib.h>

/* As gptlmpi.h has them, for any MPI. */
PUBLIC int GPTLpr_summary(gptl_comm comm);
PUBLIC int GPTLpr_summary_file(gptl_comm comm, const char *path);
PUBLIC int GPTLbarrier(gptl_comm comm, const char *name);

/* NULL, after an error, unless the communicator can be used now. */
static const struct gptl_binding *binding_for(const char *call, gptl_comm comm)
{
    const struct gptl_binding *mpi = gptl_binding();

    if (!mpi)
        gptl_error(call, "the program has no MPI that this sonde was built for");
    else if (!mpi->is_running())
        gptl_error(call, "it must come between MPI_Init and MPI_Finalize");
    else if (mpi->is_null(comm))
        gptl_error(call, "the communicator is null");
    else
        return mpi;
    return NULL;
}

static int write_summary(const char *call, struct gptl_summary *summary, const char *path)
{
    if (summary->head.missing_count)
        gptl_warn(call, "ranks left out after an error: %d. The first is rank %d",
                  summary->head.missing_count, summary->head.first_missing);
    return gptl_output(call, path, gptl_summary_print, summary);
}

static int summarize(const char *call, gptl_comm comm, const char *path)
{
    const struct gptl_binding *mpi = binding_for(call, comm);
    struct gptl_summary summary;
    struct gptl_team team;
    int saved_errno = errno, result = 0;

    if (!mpi)
        return -1;
    const char *fault = mpi->open(comm, &team);
    if (!fault) {
        fault = gptl_summary_read(&summary, team.rank);
        gptl_summary_reduce(&summary, mpi, &team);
        if (team.rank == 0 && summary.head.is_broken)
            fault = "a rank ran out of memory or lost a message, so nothing was written";
        else if (team.rank == 0 && !path)
            fault = "the path is a null pointer";
        else if (team.rank == 0)
            result = write_summary(call, &summary, path);
        free(summary.rows);
        /* No rank goes on, perhaps to end the job, before the file is written. */
        mpi->close(&team);
    }
    errno = saved_errno;
    return fault ? gptl_error(call, "%s", fault) : result;
}

int GPTLpr_summary(gptl_comm comm)
{
    return summarize(__func__, comm, "timing.summary");
}

int GPTLpr_summary_file(gptl_comm comm, const char *path)
{
    return summarize(__func__, comm, path);
}

int GPTLbarrier(gptl_comm comm, const char *name)
{
    const struct gptl_binding *mpi = binding_for(__func__, comm);
    int saved_errno = errno;

    if (!mpi)
        return -1;
    bool is_timed = gptl_try_start(name), is_passed = gptl_untimed_barrier(mpi, comm);
    errno = saved_errno;
    int result = is_timed ? GPTLstop(name) : 0;
    if (!is_passed)
        return gptl_error(__func__, "MPI_Barrier failed");
    if (is_timed || gptl.is_disabled)
        return result;
    if (!gptl_is_ready(__func__) || !gptl_check_name(__func__, name, name ? strlen(name) : 0))
        return -1;
    return gptl_error(__func__, "\"%s\" is past the limit on depth, threads or memory", name);
}

/* If MPI is not running, the call that takes the result says so. */
static gptl_comm from_fortran(const int *handle)
{
    const struct gptl_binding *mpi = gptl_binding();

    return mpi && mpi->is_running() ? mpi->from_fortran(*handle) : 0;
}

FORTRAN(int, gptlpr_summary, const int *comm)
{
    return GPTLpr_summary(from_fortran(comm));
}

FORTRAN(int, gptlpr_summary_file, const int *comm, const char *path, int length)
{
    return GPTLpr_summary_file(from_fortran(comm), C_STRING(path, path_length(path, length)));
}

FORTRAN(int, gptlbarrier, const int *comm, const char *name, int length)
{
    return GPTLbarrier(from_fortran(comm), C_STRING(name, length));
}
