/* What a thread can wait for. The numbers are stored in results, so a new kind goes last. */
#ifndef SONDE_BASE_WAIT_KIND_H
#define SONDE_BASE_WAIT_KIND_H

#include <stdbool.h>

enum wait_kind {
    WAIT_UNWRAPPED, /* blocked elsewhere: a call that sonde does not wrap, a page fault, a stop */
    WAIT_MUTEX,
    WAIT_RWLOCK,
    WAIT_CONDITION,
    WAIT_BARRIER,
    WAIT_SEMAPHORE,
    WAIT_FUTEX,
    WAIT_JOIN,
    WAIT_SLEEP,
    WAIT_POLL,
    WAIT_CHILD,
    WAIT_SIGNAL,
    WAIT_READ, /* this and those below name a file */
    WAIT_WRITE,
    WAIT_SYNC,
    WAIT_OPEN,
    WAIT_CONNECT, /* or accept */
    WAIT_FILE_LOCK,
    WAIT_OPENMP, /* asleep in its runtime: at a barrier, for a lock, or between regions */
    WAIT_KINDS
};

/* The name under which stdio's reads and writes are recorded. Their stacks tell the real one. */
#define WAIT_STDIO_CALL "stdio"

static inline const char *wait_kind_name(enum wait_kind kind)
{
    static const char *const names[WAIT_KINDS] = {
        "unwrapped", "mutex", "rwlock",  "condition", "barrier", "semaphore", "futex",
        "join",      "sleep", "poll",    "child",     "signal",  "read",      "write",
        "sync",      "open",  "connect", "file_lock", "openmp"};

    return names[kind];
}

static inline bool wait_kind_is_io(enum wait_kind kind)
{
    return kind >= WAIT_READ && kind <= WAIT_FILE_LOCK;
}

#endif
