#include "compat/rocprof-sys/pushes.h"

#include "common/base/hash.h"
#include "runtime/core/pause.h"
#include "runtime/trace/trace.h"

#include <errno.h>
#include <pthread.h>
#include <sonde.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_ROOM = 32, MOST_ROOM = 1 << 30 };

struct push {
    void *scope; /* NULL if it is not timed */
    uint64_t name_hash;
};

static _Thread_local struct {
    struct push *items;
    int count, room;
} own;

static pthread_key_t exit_key;
static bool has_exit_key;

static void on_thread_exit(void *items)
{
    free(items);
    memset(&own, 0, sizeof own);
}

__attribute__((constructor)) static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

static bool grow(void)
{
    int saved = errno, room = own.room ? 2 * own.room : FIRST_ROOM;
    struct push *items = room < MOST_ROOM ? realloc(own.items, (size_t)room * sizeof *items) : NULL;

    if (items) {
        own.items = items;
        own.room = room;
        if (has_exit_key)
            pthread_setspecific(exit_key, items);
    }
    errno = saved;
    return items != NULL;
}

int pushes_push(const char *name)
{
    if (own.count == own.room && !grow())
        return -1;
    struct push *push = &own.items[own.count];
    push->name_hash = hash_bytes(name, strlen(name));
    push->scope = pause_hides_range() ? NULL : sonde_scope_begin(name);
    return own.count++;
}

int pushes_pop(const char *name)
{
    uint64_t hash = name ? hash_bytes(name, strlen(name)) : 0;
    int level = own.count - 1;

    while (name && level >= 0 && own.items[level].name_hash != hash)
        level--;
    if (level < 0)
        return -1;
    sonde_scope_end(own.items[level].scope);
    own.count--;
    for (int i = level; i < own.count; i++)
        own.items[i] = own.items[i + 1];
    return level;
}

void mark_unless_paused(const char *name)
{
    if (is_tracing() && !pause_hides_range())
        trace_instant(TRACE_USER, name);
}
