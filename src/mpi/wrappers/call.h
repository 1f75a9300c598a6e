/* Counts and times each thread's outermost MPI calls. */
#ifndef SONDE_MPI_CALL_H
#define SONDE_MPI_CALL_H

#include "common/stream/mpi_record.h"
#include "mpi/calls.h"
#include "mpi/wrappers/arrows.h"

/* Lives on the wrapper's stack. */
struct call {
    struct mpi_event event;
    struct thread *thread;     /* NULL if it is not recorded */
    struct raw_mpi_site *site; /* NULL then too, and if the stream is full */
    struct mpi_observer *observers;
    MPI_Status status;
    uint64_t traced_begin;
    struct posting matched; /* of a receive that a probe has posted */
    /* Of a wait or test that has receives to watch. */
    struct watched *watched;
    const MPI_Request *requests;
    int watched_count;
    bool has_failed;
    MPI_Request *started; /* of a start: its handles as they were before */
};

/* False if the call is to pass unseen; else call_end must follow. */
bool call_begin(struct call *call, enum mpi_function function, MPI_Comm comm,
                uintptr_t return_address);
void call_end(struct call *call);

/* Shows the observers a message. */
void call_tell(const struct call *call, struct mpi_message message);

/* The program's status, or the call's own in place of MPI_STATUS_IGNORE. */
static inline MPI_Status *call_status(struct call *call, MPI_Status *status)
{
    if (status != MPI_STATUS_IGNORE)
        return status;
    call->status = (MPI_Status){0};
    return &call->status;
}

/* The receive that the call has posted. One with no communicator takes a probe's message. */
static inline struct posting call_receive(const struct call *call)
{
    return call->event.comm ? arrows_post(call->event.comm, true) : call->matched;
}

/* The way from the program to a wrapper, through a binding or another tool. Calls on it are
 * charged to its site. It lives on the stack. */
struct route {
    uintptr_t site;
    bool was_taken;  /* by any call */
    bool is_fortran; /* it leads through a Fortran binding */
};

/* False inside another route or a call; else route_end must follow. */
bool route_begin(struct route *route, uintptr_t site, bool is_fortran);
void route_end(void);

#endif
