#include "mpi/wrappers/entry.h"

#include "mpi/wrappers/call.h"
#include "mpi/wrappers/library.h"

_Thread_local struct entry *entry_taken;

typedef uintptr_t any_function(ENTRY_WORDS(uintptr_t));

static void *next_of(struct entry *entry)
{
    if (!entry->next)
        entry->next = library_next(entry->name);
    return entry->next;
}

/* The code that serves the entry. Its stub goes straight there from now on, if it may. */
static void *destination_of(struct entry *entry)
{
    const struct wrapper *wrapper = &wrappers[entry->function];
    void *next = next_of(entry);

    if (!next)
        return NULL;
    if (!library_bind())
        return entry->target = next;
    if (entry->level != ENTRY_FORTRAN && next == next_of(wrapper->real))
        return entry->target = wrapper->code;
    return next;
}

uintptr_t entry_forward(ENTRY_WORDS(uintptr_t))
{
    struct entry *entry = entry_taken;
    any_function *destination =
        entry->next && entry->level == ENTRY_FORTRAN ? entry->next : destination_of(entry);
    struct route route;

    if (!destination)
        return MPI_ERR_OTHER;
    bool is_outermost = route_begin(&route, (uintptr_t)__builtin_return_address(0));
    uintptr_t result = destination(ENTRY_WORDS());
    if (!is_outermost)
        return result;
    /* A binding may answer by itself, as Open MPI's does when there are no requests to wait for. */
    if (entry->level == ENTRY_FORTRAN && !route.was_taken && entry->target == entry_forward) {
        struct call call;
        if (call_begin(&call, entry->function, 0, route.site))
            call_end(&call);
    }
    route_end();
    return result;
}
