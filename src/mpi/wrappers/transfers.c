#include "mpi/wrappers/transfers.h"

#include "mpi/wrappers/ledger.h"
#include "mpi/wrappers/library.h"
#include "mpi/wrappers/peers.h"

void sent_to_world_rank(struct call *call, uint64_t bytes, int world_rank, int tag)
{
    call->event.bytes += bytes;
    ledger_add_traffic(call->thread, world_rank, false, bytes);
    if (call->observers)
        call_tell(call, (struct mpi_message){false, world_rank, tag, bytes});
}

void sent(struct call *call, uint64_t bytes, int peer, int tag)
{
    if (peer == MPI_PROC_NULL)
        return;
    sent_to_world_rank(call, bytes, peer_in_comm(call->event.comm, peer), tag);
    arrows_sent(arrows_post(call->event.comm, false), peer, tag);
}

uint64_t arrived(const struct call *call, struct posting posting, struct side from)
{
    arrows_arrived(posting, from.peer, from.tag);
    if (call->observers)
        call_tell(call, (struct mpi_message){true, from.peer, from.tag, from.bytes});
    return from.bytes;
}

/* The source is negative for MPI_PROC_NULL, and for a request that was not active. */
uint64_t arrival(const struct call *call, struct posting posting, const MPI_Status *status)
{
    if (status->MPI_SOURCE < 0)
        return 0;
    return arrived(call, posting,
                   (struct side){arrived_bytes(status), status->MPI_SOURCE, status->MPI_TAG});
}

void received(struct call *call, const MPI_Status *status)
{
    call->event.bytes += arrival(call, call_receive(call), status);
}

void exchanged(struct call *call, uint64_t bytes, int peer, int tag, const MPI_Status *status)
{
    sent(call, bytes, peer, tag);
    received(call, status);
}

static void access_window(struct call *call, MPI_Win window, int peer, bool is_fetched,
                          uint64_t bytes)
{
    if (peer == MPI_PROC_NULL)
        return;
    call->event.bytes += bytes;
    ledger_add_traffic(call->thread, peer_in_window(window, peer), is_fetched, bytes);
}

void put(struct call *call, MPI_Win window, int peer, uint64_t bytes)
{
    access_window(call, window, peer, false, bytes);
}

void got(struct call *call, MPI_Win window, int peer, uint64_t bytes)
{
    access_window(call, window, peer, true, bytes);
}

/* The new value and the expected one go out. */
void swapped(struct call *call, MPI_Win window, int peer, uint64_t bytes)
{
    put(call, window, peer, 2 * bytes);
    got(call, window, peer, bytes);
}

void fetched(struct call *call, MPI_Win window, int peer, MPI_Op op, struct blocks out,
             struct blocks target)
{
    if (op != library.no_op)
        put(call, window, peer, all_bytes(1, out));
    got(call, window, peer, all_bytes(1, target));
}

bool is_real_message(const MPI_Message *message)
{
    return message && *message != library.no_message;
}
