/* The memory that the heap's books take: at most a sixteenth of RLIMIT_AS and of RLIMIT_DATA. */
#ifndef SONDE_HEAP_ROOM_H
#define SONDE_HEAP_ROOM_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed pages, which cost memory only once touched; NULL if there is no room. */
void *room_take(size_t size);
/* The same for what only saves time, which gets a quarter of the room. */
void *room_take_for_cache(size_t size);
void room_give_back(void *pages, size_t size);

/* Whether a limit stands in the way of `wanted` bytes, and would not with `held` given back. */
bool room_is_in_the_way(size_t wanted, size_t held);

#endif
