/* Makes each row of calls.def a wrapper, with its names for C and Fortran. */
#include "mpi/parameters.h"
#include "mpi/wrappers/entry.h"
#include "mpi/wrappers/job.h"
#include "mpi/wrappers/peers.h"
#include "mpi/wrappers/requests.h"
#include "mpi/wrappers/sizes.h"
#include "mpi/wrappers/stub_x86_64.h"
#include "mpi/wrappers/transfers.h"

#define NO_COMM 0
#define NOTHING (void)0
#define MOVED(count) (call->event.bytes = (count))
#define TAKE_MATCH (call->matched = arrows_take_match(message))
#define MADE_COMM arrows_comm_made(*made)
#define COPIED_COMM arrows_comm_copied(comm, *made)
#define SIDE(count, type, peer, tag) ((struct side){size_of(count, type), peer, tag})
#define KEEP_STATUS (status = call_status(call, status))

#define ENTRY(symbol, Name, level)                                                            \
    __attribute__((used)) static struct entry entry_##symbol = {entry_forward, NULL, #symbol, \
                                                                CALL_##Name, level};          \
    STUB(symbol, entry_##symbol)

#define FORTRAN_ENTRIES(Name, name, WIDTH) FORTRAN_##WIDTH(Name, name)
#define FORTRAN_PLAIN(Name, name)                 \
    ENTRY(mpi_##name##_, Name, ENTRY_FORTRAN)     \
    ENTRY(mpi_##name##_f08_, Name, ENTRY_FORTRAN) \
    ENTRY(mpi_##name##_f08ts_, Name, ENTRY_FORTRAN)
#define FORTRAN_LARGE(Name, name)                       \
    ENTRY(mpi_##name##_f08_large_, Name, ENTRY_FORTRAN) \
    ENTRY(mpi_##name##_f08ts_large_, Name, ENTRY_FORTRAN)

/* A handle that is released may come back as another's, even if the call is not the program's. */
#define MPI_ROW(Name, lower, WIDTH, FAMILY, comm, before, after, ...)                              \
    ENTRY(PMPI_##Name, Name, ENTRY_PMPI)                                                           \
    ENTRY(MPI_##Name, Name, ENTRY_MPI)                                                             \
    FORTRAN_ENTRIES(Name, lower, WIDTH)                                                            \
    static int wrap_##Name(PARAMETERS(__VA_ARGS__))                                                \
    {                                                                                              \
        __typeof__(PMPI_##Name) *real = entry_PMPI_##Name.next;                                    \
        struct call call[1];                                                                       \
        if (FAMILY_##FAMILY == FAMILY_RELEASE)                                                     \
            peers_forget();                                                                        \
        if (!call_begin(call, CALL_##Name, comm, (uintptr_t)__builtin_return_address(0)))          \
            return real(ARGUMENTS(__VA_ARGS__));                                                   \
        before;                                                                                    \
        int result = real(ARGUMENTS(__VA_ARGS__));                                                 \
        if (result == MPI_SUCCESS || requests_fail(call, result))                                  \
            after;                                                                                 \
        call_end(call);                                                                            \
        return result;                                                                             \
    }                                                                                              \
    _Static_assert(sizeof "MPI_" #Name <= sizeof((struct raw_mpi_site *)0)->name, "too long");     \
    _Static_assert(__builtin_types_compatible_p(__typeof__(wrap_##Name), __typeof__(PMPI_##Name)), \
                   "the row must agree with mpi.h");
#include "mpi/calls.def"

/* What `use mpi` calls when the window's base is a C_PTR. */
ENTRY(mpi_win_allocate_cptr_, Win_allocate, ENTRY_FORTRAN)
ENTRY(mpi_win_allocate_shared_cptr_, Win_allocate_shared, ENTRY_FORTRAN)

const struct wrapper wrappers[CALL_COUNT] = {
#define MPI_ROW(Name, name, WIDTH, FAMILY, ...) \
    {wrap_##Name, &entry_PMPI_##Name, "MPI_" #Name, FAMILY_##FAMILY},
#include "mpi/calls.def"
};
