#include "mpi/wrappers/call.h"

#include "mpi/wrappers/entry.h"
#include "mpi/wrappers/ledger.h"
#include "mpi/wrappers/library.h"
#include "runtime/regions/regions.h"
#include "runtime/trace/trace.h"

static struct mpi_observer *_Atomic observers;
static _Thread_local const struct call *open_call;
static _Thread_local struct route *open_route;

void mpi_observe(struct mpi_observer *observer)
{
    observer->next = observers;
    while (!atomic_compare_exchange_weak(&observers, &observer->next, observer))
        continue;
}

/* An error handler may have left `outer` by an exception or longjmp. Only a frame that is deeper
 * on the stack can be inside it. */
static bool is_inside(const void *inner, const void *outer)
{
    return (uintptr_t)inner < (uintptr_t)outer;
}

bool route_begin(struct route *route, uintptr_t site, bool is_fortran)
{
    if (is_inside(route, open_call) || is_inside(route, open_route))
        return false;
    *route = (struct route){site, false, is_fortran};
    open_route = route;
    return true;
}

void route_end(void)
{
    open_route = NULL;
}

bool call_begin(struct call *call, enum mpi_function function, MPI_Comm comm,
                uintptr_t return_address)
{
    if (is_inside(call, open_call))
        return false;
    call->thread = recorded_thread();
    call->observers = observers;
    if (!call->thread && !call->observers)
        return false;
    if (is_inside(call, open_route)) {
        open_route->was_taken = true;
        return_address = open_route->site;
    } else {
        open_route = NULL;
    }
    struct known_site site = ledger_site(call->thread, function, return_address);
    if (site.is_internal)
        return false;
    const struct wrapper *wrapper = &wrappers[function];
    call->event =
        (struct mpi_event){function, wrapper->family, wrapper->name, comm, return_address, 0};
    call->site = library.has_fortran && !(open_route && open_route->is_fortran)
                     ? ledger_site_by_callers(call->thread, function, return_address)
                     : site.record;
    call->watched_count = 0;
    call->has_failed = false;
    open_call = call;
    call->traced_begin = is_tracing() ? trace_begin(TRACE_MPI, wrapper->name) : 0;
    if (call->thread)
        call->thread->is_in_mpi = true;
    if (call->site) {
        call->site->calls++;
        call->site->start = region_ticks();
    }
    for (const struct mpi_observer *observer = call->observers; observer; observer = observer->next)
        if (observer->before)
            observer->before(&call->event);
    return true;
}

void call_tell(const struct call *call, struct mpi_message message)
{
    for (const struct mpi_observer *observer = call->observers; observer; observer = observer->next)
        if (observer->message)
            observer->message(&call->event, &message);
}

void call_end(struct call *call)
{
    struct raw_mpi_site *site = call->site;

    for (const struct mpi_observer *observer = call->observers; observer; observer = observer->next)
        if (observer->after)
            observer->after(&call->event);
    if (site) {
        uint64_t start = site->start, end = region_ticks();
        site->start = 0;
        site->ticks += end > start ? end - start : 0;
        site->bytes += call->event.bytes;
    }
    if (call->traced_begin)
        trace_end(call->traced_begin, call->event.bytes);
    if (call->thread)
        call->thread->is_in_mpi = false;
    open_call = NULL;
}
