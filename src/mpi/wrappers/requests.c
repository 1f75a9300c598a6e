#include "mpi/wrappers/requests.h"

#include "mpi/wrappers/job.h"
#include "mpi/wrappers/ledger.h"
#include "mpi/wrappers/library.h"
#include "mpi/wrappers/peers.h"

#include <string.h>

enum request_kind {
    REQUEST_OTHER,
    REQUEST_RECEIVE,
    REQUEST_BLIND_RECEIVE, /* its status will say nothing */
    REQUEST_READ,
    REQUEST_PERSISTENT_RECEIVE,
    REQUEST_PERSISTENT_SEND, /* these two are booked when they start */
    REQUEST_PERSISTENT_OTHER,
};

struct request {
    enum request_kind kind;
    /* Once MPI has freed a handle, another thread may get it before the first has crossed it out.
     * This tells the two apart. */
    uint32_t serial;
    struct raw_mpi_site *site; /* that started a receive, or NULL */
    struct posting posting;
    struct side side; /* as it was posted */
    int world_rank;   /* of a send's peer */
};

struct watched {
    MPI_Request handle;
    struct request request;
};

static struct table known = {.value_size = sizeof(struct request)};
static uint32_t last_serial;
static _Atomic bool is_locked;

static struct table_key key_of(MPI_Request handle)
{
    return (struct table_key){(uintptr_t)handle, 0};
}

static void remember(MPI_Request handle, struct request request)
{
    world_lock(&is_locked);
    struct request *kept = table_put(&known, key_of(handle));
    request.serial = ++last_serial;
    if (kept)
        *kept = request;
    world_unlock(&is_locked);
}

void requests_expect(const struct call *call, MPI_Request request, bool is_real)
{
    if (is_real)
        remember(request, (struct request){.kind = REQUEST_RECEIVE,
                                           .site = call->site,
                                           .posting = call_receive(call)});
}

void requests_expect_read(const struct call *call, MPI_Request request, MPI_Count count)
{
    if (count > 0)
        remember(request, (struct request){.kind = REQUEST_READ, .site = call->site});
}

/* MPICH 4.0 does not fill in the status of this call. */
void requests_exchange(struct call *call, MPI_Request request, struct side out, struct side in)
{
    sent(call, out.bytes, out.peer, out.tag);
#ifdef MPICH
    if (in.peer != MPI_PROC_NULL)
        remember(request, (struct request){.kind = REQUEST_BLIND_RECEIVE,
                                           .site = call->site,
                                           .posting = call_receive(call),
                                           .side = in});
#else
    requests_expect(call, request, in.peer != MPI_PROC_NULL);
#endif
}

static void prepare_send(MPI_Comm comm, MPI_Request request, struct posting posting,
                         struct side side)
{
    if (side.peer != MPI_PROC_NULL)
        remember(request, (struct request){.kind = REQUEST_PERSISTENT_SEND,
                                           .posting = posting,
                                           .side = side,
                                           .world_rank = peer_in_comm(comm, side.peer)});
}

void requests_prepare_send(const struct call *call, MPI_Request request, uint64_t bytes, int peer,
                           int tag)
{
    prepare_send(call->event.comm, request, arrows_post(call->event.comm, false),
                 (struct side){bytes, peer, tag});
}

/* A partitioned send meets no ordinary receive, so it must not be counted among their arrows. */
void requests_prepare_parts(const struct call *call, MPI_Request request, uint64_t bytes, int peer,
                            int tag)
{
    prepare_send(call->event.comm, request, (struct posting){0}, (struct side){bytes, peer, tag});
}

void requests_prepare(MPI_Request request, uint64_t bytes)
{
    if (bytes)
        remember(request, (struct request){.kind = REQUEST_PERSISTENT_OTHER, .side.bytes = bytes});
}

void requests_prepare_receive(const struct call *call, MPI_Request request, int peer)
{
    if (peer != MPI_PROC_NULL)
        remember(request, (struct request){.kind = REQUEST_PERSISTENT_RECEIVE,
                                           .posting = call_receive(call)});
}

void requests_note(struct call *call, int count, const MPI_Request *requests)
{
    size_t size = count > 0 && requests ? (size_t)count * sizeof(MPI_Request) : 0;

    call->started = size ? ledger_scratch(size) : NULL;
    if (call->started)
        memcpy(call->started, requests, size);
}

/* Open MPI changes the handle of a buffered send whose last message is still under way. */
static struct request restart(const struct call *call, MPI_Request before, MPI_Request now)
{
    struct request request = {0};

    world_lock(&is_locked);
    struct request *kept = table_find(&known, key_of(before));
    if (kept) {
        kept->site = call->site;
        arrows_repost(&kept->posting);
        request = *kept;
        if (now != before)
            table_remove(&known, kept);
    }
    world_unlock(&is_locked);
    if (kept && now != before)
        remember(now, request);
    return request;
}

void requests_start(struct call *call, int count, const MPI_Request *requests)
{
    for (int i = 0; i < count; i++) {
        struct request request =
            restart(call, call->started ? call->started[i] : requests[i], requests[i]);

        if (request.kind == REQUEST_PERSISTENT_SEND) {
            sent_to_world_rank(call, request.side.bytes, request.world_rank, request.side.tag);
            arrows_sent(request.posting, request.side.peer, request.side.tag);
        } else if (request.kind == REQUEST_PERSISTENT_OTHER) {
            call->event.bytes += request.side.bytes;
        }
    }
}

void requests_forget(const MPI_Request *request)
{
    world_lock(&is_locked);
    struct request *kept = request ? table_find(&known, key_of(*request)) : NULL;
    if (kept)
        table_remove(&known, kept);
    world_unlock(&is_locked);
}

/* Notes the requests, since MPI overwrites their handles. Returns room for as many statuses, or
 * NULL if none is a receive. */
static MPI_Status *watch(struct call *call, int count, const MPI_Request *requests)
{
    struct watched *watched =
        count > 0 && requests
            ? ledger_scratch((size_t)count * (sizeof *watched + sizeof(MPI_Status)))
            : NULL;
    bool has_receive = false;

    if (!watched)
        return NULL;
    world_lock(&is_locked);
    for (int i = 0; i < count; i++) {
        const struct request *kept = table_find(&known, key_of(requests[i]));
        watched[i].request.kind = REQUEST_OTHER;
        if (kept && kept->kind < REQUEST_PERSISTENT_SEND) {
            watched[i] = (struct watched){requests[i], *kept};
            has_receive = true;
        }
    }
    world_unlock(&is_locked);
    if (!has_receive)
        return NULL;
    call->watched = watched;
    call->watched_count = count;
    call->requests = requests;
    return (MPI_Status *)(watched + count);
}

void requests_watch(struct call *call, int count, const MPI_Request *requests, MPI_Status **status)
{
    if (watch(call, count, requests))
        *status = call_status(call, *status);
}

void requests_watch_all(struct call *call, int count, const MPI_Request *requests,
                        MPI_Status **statuses)
{
    MPI_Status *room = watch(call, count, requests);

    if (room && *statuses == MPI_STATUSES_IGNORE)
        *statuses = room;
}

static void cross_out(const struct watched *watched)
{
    world_lock(&is_locked);
    struct request *kept = table_find(&known, key_of(watched->handle));
    if (kept && kept->serial == watched->request.serial)
        table_remove(&known, kept);
    world_unlock(&is_locked);
}

static uint64_t bytes_of(const struct call *call, const struct request *request,
                         const MPI_Status *status)
{
    int is_cancelled = 0;

    if (request->kind == REQUEST_READ)
        return arrived_bytes(status);
    if (request->kind == REQUEST_BLIND_RECEIVE)
        return arrived(call, request->posting, request->side);
    library.Test_cancelled(status, &is_cancelled);
    return is_cancelled ? 0 : arrival(call, request->posting, status);
}

void requests_complete(struct call *call, int count, const int *indices, const MPI_Status *statuses)
{
    for (int i = 0; i < count && call->watched_count; i++) {
        int index = indices ? indices[i] : i;
        if (index < 0 || call->watched[index].request.kind == REQUEST_OTHER ||
            (call->has_failed && statuses[i].MPI_ERROR != MPI_SUCCESS))
            continue;
        const struct request *request = &call->watched[index].request;
        uint64_t bytes = bytes_of(call, request, &statuses[i]);
        if (request->site && call->thread) {
            world_lock(&is_locked);
            request->site->late_bytes += bytes;
            world_unlock(&is_locked);
        }
        if (request->kind != REQUEST_PERSISTENT_RECEIVE)
            cross_out(&call->watched[index]);
    }
}

bool requests_fail(struct call *call, int code)
{
    int kind = MPI_ERR_OTHER;

    call->has_failed = true;
    for (int i = 0; i < call->watched_count; i++)
        if (call->watched[i].request.kind != REQUEST_OTHER &&
            call->requests[i] == library.null_request)
            cross_out(&call->watched[i]);
    if (call->watched_count)
        library.Error_class(code, &kind);
    return kind == MPI_ERR_IN_STATUS;
}
