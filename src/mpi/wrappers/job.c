#include "mpi/wrappers/job.h"

#include "mpi/wrappers/ledger.h"
#include "mpi/wrappers/library.h"
#include "runtime/core/clock.h"
#include "runtime/regions/regions.h"

struct world world;
static struct raw_mpi_rank *record;
static bool has_world_comm;
static _Atomic int session_count;

#if HAS_MPI_4_CALLS
static MPI_Session first_session; /* while it lasts */
#endif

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

MPI_Group world_group(void)
{
    MPI_Group group = 0;

    if (has_world_comm)
        library.Comm_group(library.world, &group);
#if HAS_MPI_4_CALLS
    else
        library.Group_from_session_pset(first_session, "mpi://WORLD", &group);
#endif
    return group;
}

/* The rank's time runs from its first beginning to its last end. */
static void begin(void)
{
    struct raw_mpi_rank rank = {0};

    world.exists = true;
    if (record && is_recording()) {
        record->finalize_ns = 0;
        return;
    }
    MPI_Group everyone = world_group();
    library.Group_rank(everyone, &rank.number);
    library.Group_size(everyone, &rank.size);
    library.Group_free(&everyone);
    name_library(rank.library, sizeof rank.library);
    region_seconds_per_tick(); /* a better rate, in case the process is killed */
    rank.init_ns = clock_now();
    record = ledger_append(recorded_thread(), RAW_MPI_RANK, &rank, sizeof rank);
}

static void end(void)
{
    world.exists = has_world_comm;
#if HAS_MPI_4_CALLS
    world.exists |= first_session != 0;
#endif
    if (!has_world_comm && !session_count && record && is_recording())
        record->finalize_ns = clock_now();
}

void job_begin(void)
{
    int level = MPI_THREAD_MULTIPLE;

    library.Query_thread(&level);
    world.is_serial = level != MPI_THREAD_MULTIPLE && !session_count;
    has_world_comm = true;
    begin();
}

void job_finalize(void)
{
    has_world_comm = false;
    end();
}

#if HAS_MPI_4_CALLS
/* Each session has a thread level of its own. */
void job_begin_session(MPI_Session session)
{
    world.is_serial = false;
    session_count++;
    if (!first_session)
        first_session = session;
    begin();
}

void job_finalize_session(const MPI_Session *session)
{
    if (session && *session == first_session)
        first_session = 0;
    session_count -= session_count > 0;
    end();
}
#endif
