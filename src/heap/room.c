#include "heap/room.h"

#include "common/base/limit_share.h"

#include <stdatomic.h>

enum { CACHE_DIVISOR = 4 };
#define MORE_THAN_ANY_MACHINE (1ULL << 56)

static _Atomic size_t taken;

static uint64_t own_share(void)
{
    uint64_t space = share_of_limit(RLIMIT_AS), data = share_of_limit(RLIMIT_DATA);

    return space < data ? space : data;
}

static void *take(size_t size, uint64_t most)
{
    size_t total = atomic_fetch_add(&taken, size) + size;
    void *pages = total <= most ? map_pages(size) : NULL;

    if (!pages)
        taken -= size;
    return pages;
}

void *room_take(size_t size)
{
    return take(size, own_share());
}

void *room_take_for_cache(size_t size)
{
    return take(size, own_share() / CACHE_DIVISOR);
}

void room_give_back(void *pages, size_t size)
{
    SYSCALL(munmap, pages, size);
    taken -= size;
}

bool room_is_in_the_way(size_t wanted, size_t held)
{
    if (own_share() > MORE_THAN_ANY_MACHINE || held == 0)
        return false;
    if (wanted <= held)
        return true;

    void *rest = map_pages(wanted - held);

    if (rest)
        SYSCALL(munmap, rest, wanted - held);
    return rest;
}
