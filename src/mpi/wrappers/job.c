#include "mpi/wrappers/job.h"

#include "mpi/wrappers/ledger.h"
#include "mpi/wrappers/library.h"
#include "runtime/core/clock.h"
#include "runtime/regions/regions.h"

struct world world;
static struct raw_mpi_rank *record;

/* The first line, up to any comma, with single spaces. */
static void name_library(char *name, size_t size)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    size_t used = 0;

    library.Get_library_version(version, &length);
    for (const char *c = version; *c && *c != '\n' && *c != ',' && used + 1 < size; c++) {
        if (*c != ' ' && *c != '\t')
            name[used++] = *c;
        else if (used && name[used - 1] != ' ')
            name[used++] = ' ';
    }
}

void job_begin(void)
{
    struct raw_mpi_rank rank = {0};
    int level = MPI_THREAD_MULTIPLE;

    library.Query_thread(&level);
    world = (struct world){.exists = true, .is_serial = level != MPI_THREAD_MULTIPLE};
    library.Comm_rank(library.world, &rank.number);
    library.Comm_size(library.world, &rank.size);
    name_library(rank.library, sizeof rank.library);
    region_seconds_per_tick(); /* a better rate, in case the process is killed */
    rank.init_ns = clock_now();
    record = ledger_append(recorded_thread(), RAW_MPI_RANK, &rank, sizeof rank);
}

void job_finalize(void)
{
    if (record && is_recording())
        record->finalize_ns = clock_now();
}
