#include "mpi/wrappers/entry.h"

#include "mpi/wrappers/call.h"
#include "mpi/wrappers/library.h"

_Thread_local struct entry *entry_taken;

typedef uintptr_t any_function(ENTRY_WORDS(uintptr_t));

static void *next_of(struct entry *entry)
{
    void *next = __atomic_load_n(&entry->next, __ATOMIC_ACQUIRE);

    if (!next) {
        next = library_next(entry->name);
        __atomic_store_n(&entry->next, next, __ATOMIC_RELEASE);
    }
    return next;
}

static void *aim(struct entry *entry, void *target)
{
    __atomic_store_n(&entry->target, target, __ATOMIC_RELEASE);
    return target;
}

/* The code that serves the entry. Its stub goes straight there from now on, if it may. */
static void *destination_of(struct entry *entry)
{
    const struct wrapper *wrapper = &wrappers[entry->function];
    void *next = next_of(entry);

    if (!next)
        return NULL;
    if (!library_bind())
        return aim(entry, next);
    if (entry->level != ENTRY_FORTRAN && next == next_of(wrapper->real))
        return aim(entry, wrapper->code);
    return next;
}

uintptr_t entry_forward(ENTRY_WORDS(uintptr_t))
{
    struct entry *entry = entry_taken;
    any_function *destination = destination_of(entry);
    struct route route;

    if (!destination)
        return MPI_ERR_OTHER;
    bool is_outermost =
        route_begin(&route, (uintptr_t)__builtin_return_address(0), entry->level == ENTRY_FORTRAN);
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
