#include "heap/room.h"

#include "common/base/syscall.h"

#include <stdatomic.h>
#include <sys/resource.h>

enum { SHARE_DIVISOR = 16, CACHE_DIVISOR = 4 };

static _Atomic size_t taken;

static rlim_t lowest_limit(void)
{
    struct rlimit space = {RLIM_INFINITY, 0}, data = {RLIM_INFINITY, 0};

    SYSCALL(getrlimit, RLIMIT_AS, &space);
    SYSCALL(getrlimit, RLIMIT_DATA, &data);
    return space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur;
}

static void *take(size_t size, unsigned divisor)
{
    void *pages = (taken += size) <= lowest_limit() / divisor ? map_pages(size) : NULL;

    if (!pages)
        taken -= size;
    return pages;
}

void *room_take(size_t size)
{
    return take(size, SHARE_DIVISOR);
}

void *room_take_for_cache(size_t size)
{
    return take(size, SHARE_DIVISOR * CACHE_DIVISOR);
}

void room_give_back(void *pages, size_t size)
{
    SYSCALL(munmap, pages, size);
    taken -= size;
}

bool room_is_in_the_way(size_t wanted, size_t held)
{
    if (lowest_limit() == RLIM_INFINITY || held == 0)
        return false;
    if (wanted <= held)
        return true;

    void *rest = map_pages(wanted - held);

    if (rest)
        SYSCALL(munmap, rest, wanted - held);
    return rest;
}
