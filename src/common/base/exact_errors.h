/* The errnos by which the exact source says that a count is incomplete, and their causes. */
#ifndef SONDE_BASE_EXACT_ERRORS_H
#define SONDE_BASE_EXACT_ERRORS_H

#include <errno.h>
#include <stddef.h>

/* A clause in lower case, or NULL for any other errno. */
static inline const char *exact_error_cause(int error)
{
    switch (error) {
    case ENOBUFS:
        return "exact counting got no memory for translated code, or may not execute it";
    case EADDRINUSE:
        return "the program uses the %gs register, which exact counting needs";
    case ENOEXEC:
        return "the thread met code that cannot be translated, and ran on uncounted";
    case ENOTRECOVERABLE:
        return "the thread left translated code by a signal handler or a clone, and ran uncounted";
    case ELIBBAD:
        return "the program exports another Zydis than the one that exact counting needs";
    case ECANCELED:
        return "the thread reached a debugger's breakpoint, and ran on uncounted";
    case EINPROGRESS:
        return "a thread was still inside a loop, whose exact count only it can read";
    default:
        return NULL;
    }
}

#endif
