/* The ways to end and to fork that pass libc's handlers by. */
#include "runtime/lifecycle/process.h"
#include "preload/next.h"

#include <stdlib.h>
#include <unistd.h>

NEXT(_exit);
NEXT(_Fork);

INTERPOSED void _exit(int status)
{
    recording_settle(RAW_ENDED_BY_EXIT);
    REAL(_exit)(status);
    __builtin_unreachable();
}

INTERPOSED void _Exit(int status)
{
    _exit(status);
}

/* Unlike fork, it runs no fork handlers. */
INTERPOSED pid_t _Fork(void)
{
    pid_t child = REAL(_Fork)();

    if (child == 0)
        recording_follow_fork();
    return child;
}
