/* Compiled once for each MPI, with BINDING as the name to define. */
#include "compat/gptl/mpi/binding.h"

#include "compat/gptl/mpi/call_timers.h"
#include "mpi/calls.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>

#pragma weak PMPI_Barrier
#pragma weak PMPI_Comm_group
#pragma weak PMPI_Comm_rank
#pragma weak PMPI_Comm_size
#pragma weak PMPI_Comm_test_inter
#pragma weak PMPI_Finalized
#pragma weak PMPI_Group_free
#pragma weak PMPI_Initialized

/* HALLMARK is a symbol that only this family of MPIs defines. */
#ifdef OPEN_MPI
#pragma weak PMPI_Comm_f2c
#pragma weak ompi_mpi_byte
#pragma weak ompi_mpi_comm_null
#pragma weak ompi_mpi_comm_world
#define HALLMARK ompi_mpi_comm_world
#else
#pragma weak MPIR_Dup_fn
#define HALLMARK MPIR_Dup_fn
#endif

/* Absent without sonde's wrappers. */
__typeof__(mpi_observe) mpi_observe __attribute__((weak));

enum { TAG = 0 };

/* The MPI library's own function: sonde's wrappers stand in front of the PMPI_ names too. */
#define UNSEEN(function) ((__typeof__(function) *)own_function(#function))

static void *own_function(const char *name)
{
    static void *_Atomic library;
    Dl_info found;

    if (!library && dladdr((void *)PMPI_Comm_test_inter, &found))
        library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return dlsym(library ? library : RTLD_DEFAULT, name);
}

static MPI_Comm native(gptl_comm comm)
{
    return (MPI_Comm)comm;
}

static bool is_loaded(void)
{
    return &HALLMARK != NULL;
}

static bool is_running(void)
{
    int has_begun = 0, has_ended = 0;

    PMPI_Initialized(&has_begun);
    PMPI_Finalized(&has_ended);
    return has_begun && !has_ended;
}

static int world_rank(void)
{
    int rank = -1;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static gptl_comm from_fortran(int handle)
{
    return (gptl_comm)PMPI_Comm_f2c(handle);
}

static bool is_null(gptl_comm comm)
{
    return !native(comm) || native(comm) == MPI_COMM_NULL;
}

static bool barrier(gptl_comm comm)
{
    return PMPI_Barrier(native(comm)) == MPI_SUCCESS;
}

/* Not MPI_Comm_dup, which would run the program's callbacks for attributes. */
static const char *open_team(gptl_comm comm, struct gptl_team *team)
{
    MPI_Comm own;
    MPI_Group group;
    int is_inter = 0;

    if (PMPI_Comm_test_inter(native(comm), &is_inter) != MPI_SUCCESS ||
        PMPI_Comm_group(native(comm), &group) != MPI_SUCCESS)
        return "the communicator is not valid";
    bool is_made = !is_inter && UNSEEN(PMPI_Comm_create)(native(comm), group, &own) == MPI_SUCCESS;
    PMPI_Group_free(&group);
    if (!is_made)
        return is_inter ? "an intercommunicator has no single rank 0"
                        : "MPI cannot make another communicator";
    team->comm = (gptl_comm)own;
    PMPI_Comm_rank(own, &team->rank);
    PMPI_Comm_size(own, &team->size);
    return NULL;
}

static void close_team(const struct gptl_team *team)
{
    MPI_Comm own = native(team->comm);

    UNSEEN(PMPI_Barrier)(own);
    UNSEEN(PMPI_Comm_free)(&own);
}

static bool send_bytes(const struct gptl_team *team, int rank, const void *data, int size)
{
    return UNSEEN(PMPI_Send)(data, size, MPI_BYTE, rank, TAG, native(team->comm)) == MPI_SUCCESS;
}

static bool receive_bytes(const struct gptl_team *team, int rank, void *data, int size)
{
    return UNSEEN(PMPI_Recv)(data, size, MPI_BYTE, rank, TAG, native(team->comm),
                             MPI_STATUS_IGNORE) == MPI_SUCCESS;
}

/* Of the non-blocking receives that the present call has completed. */
static _Thread_local uint64_t arrived_bytes;

static void note_message(const struct mpi_event *event, const struct mpi_message *message)
{
    if (message->is_arrival && (event->family == FAMILY_WAIT || event->family == FAMILY_TEST))
        arrived_bytes += message->bytes;
}

static void before_call(const struct mpi_event *event)
{
    bool is_meeting = event->family == FAMILY_COLLECTIVE && event->function != CALL_Barrier;

    arrived_bytes = 0;
    if (event->family != FAMILY_LIFE)
        gptl_call_before(event->name, is_meeting ? (gptl_comm)event->comm : 0);
}

static void after_call(const struct mpi_event *event)
{
    gptl_call_after(event->name, event->bytes + arrived_bytes);
}

static bool observe(void)
{
    static struct mpi_observer observer = {
        .before = before_call, .message = note_message, .after = after_call};
    static bool is_added;

    if (!is_added && mpi_observe) {
        mpi_observe(&observer);
        is_added = true;
    }
    return is_added;
}

const struct gptl_binding BINDING = {
    .is_loaded = is_loaded,
    .observe = observe,
    .is_running = is_running,
    .world_rank = world_rank,
    .from_fortran = from_fortran,
    .is_null = is_null,
    .barrier = barrier,
    .open = open_team,
    .close = close_team,
    .send = send_bytes,
    .receive = receive_bytes,
};
