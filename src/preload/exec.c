/* The exec and spawn families. Inside libc they call each other directly, so each is wrapped. */
#include "preload/exec.h"

#include "common/base/decimal.h"
#include "preload/handover.h"
#include "preload/next.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

NEXT(execve);
NEXT(execvpe);
NEXT(execveat);
NEXT(fexecve);
NEXT_VERSIONED(posix_spawn, "GLIBC_2.15");
NEXT_VERSIONED(posix_spawnp, "GLIBC_2.15");

void exec_prepare_fork(void)
{
    (void)REAL(execve);
    (void)REAL(execvpe);
}

static int start_by_name(const struct handover *handover, char *const environment[])
{
    return (handover->is_searched ? REAL(execvpe) : REAL(execve))(handover->program,
                                                                  handover->details, environment);
}

static int exec_by_name(const char *name, bool is_searched, char *const arguments[],
                        char *const environment[])
{
    return handover_run(
        &(struct handover){name, is_searched, true, environment, start_by_name, arguments, false});
}

INTERPOSED int execve(const char *path, char *const arguments[], char *const environment[])
{
    return exec_by_name(path, false, arguments, environment);
}

INTERPOSED int execv(const char *path, char *const arguments[])
{
    return exec_by_name(path, false, arguments, environ);
}

INTERPOSED int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return exec_by_name(name, true, arguments, environment);
}

INTERPOSED int execvp(const char *name, char *const arguments[])
{
    return exec_by_name(name, true, arguments, environ);
}

enum list_kind { LIST_PLAIN, LIST_SEARCHED, LIST_WITH_ENVIRONMENT };

static int exec_list(const char *name, enum list_kind kind, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counted;

    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec_by_name(name, kind == LIST_SEARCHED, arguments,
                        kind == LIST_WITH_ENVIRONMENT ? va_arg(rest, char **) : environ);
}

#define LIST_EXEC(function, kind)                                     \
    INTERPOSED int function(const char *name, const char *first, ...) \
    {                                                                 \
        va_list rest;                                                 \
        va_start(rest, first);                                        \
        int result = exec_list(name, kind, first, rest);              \
        va_end(rest);                                                 \
        return result;                                                \
    }

LIST_EXEC(execl, LIST_PLAIN)
LIST_EXEC(execlp, LIST_SEARCHED)
LIST_EXEC(execle, LIST_WITH_ENVIRONMENT)

struct by_descriptor {
    int file;
    const char *path; /* NULL for fexecve */
    char *const *arguments;
    int flags;
};

static int start_by_descriptor(const struct handover *handover, char *const environment[])
{
    const struct by_descriptor *call = handover->details;

    return call->path
               ? REAL(execveat)(call->file, call->path, call->arguments, environment, call->flags)
               : REAL(fexecve)(call->file, call->arguments, environment);
}

static int exec_by_descriptor(const struct by_descriptor *call, char *const environment[])
{
    const char *path = call->path ? call->path : "";
    char full[sizeof "/proc/self/fd//" + DECIMAL_BYTES + strlen(path)];

    if (path[0] != '/' && call->file >= 0) {
        char *end = decimal_put(stpcpy(full, "/proc/self/fd/"), (uint64_t)call->file);
        stpcpy(stpcpy(end, path[0] ? "/" : ""), path);
        path = full;
    }
    return handover_run(
        &(struct handover){path, false, true, environment, start_by_descriptor, call, false});
}

INTERPOSED int execveat(int folder, const char *path, char *const arguments[],
                        char *const environment[], int flags)
{
    return exec_by_descriptor(&(struct by_descriptor){folder, path, arguments, flags}, environment);
}

INTERPOSED int fexecve(int file, char *const arguments[], char *const environment[])
{
    return exec_by_descriptor(&(struct by_descriptor){file, NULL, arguments, 0}, environment);
}

struct spawn {
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    char *const *arguments;
};

static int start_by_spawn(const struct handover *handover, char *const environment[])
{
    const struct spawn *call = handover->details;

    return (handover->is_searched ? REAL(posix_spawnp) : REAL(posix_spawn))(
        call->child, handover->program, call->actions, call->attributes, call->arguments,
        environment);
}

#define SPAWN(function, is_searched)                                                             \
    INTERPOSED int function(                                                                     \
        pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,               \
        const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) \
    {                                                                                            \
        struct spawn call = {child, actions, attributes, arguments};                             \
        return handover_run(&(struct handover){name, is_searched, false, environment,            \
                                               start_by_spawn, &call, false});                   \
    }

SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)
