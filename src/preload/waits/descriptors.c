/* The calls that make and close descriptors, and so change what a number or a path stands for. */
#include "preload/timed.h"

#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* `file` may use `result`. */
#define RETURN_OPENED(label, expression, file, folder, path)           \
    struct wait_call call = WAIT_CALL(label, WAIT_OPEN, WAIT_NO_FILE); \
    wait_begin_quickly(&call);                                         \
    __auto_type result = expression;                                   \
    wait_end_open_quickly(&call, file, folder, path);                  \
    return result

/* The path of a file without a name is its folder's. */
#define PATH_UNDER(flags) (((flags)&O_TMPFILE) == O_TMPFILE ? NULL : path)

#define WRAP_OPEN(label, name, folder, parameters, arguments)                          \
    NEXT(name);                                                                        \
    INTERPOSED int name parameters                                                     \
    {                                                                                  \
        va_list rest;                                                                  \
                                                                                       \
        va_start(rest, flags);                                                         \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;             \
        va_end(rest);                                                                  \
        RETURN_OPENED(label, REAL(name) arguments, result, folder, PATH_UNDER(flags)); \
    }
#define WRAP_FIXED_OPEN(label, name, folder, parameters, arguments)       \
    INTERPOSED int name parameters;                                       \
    NEXT(name);                                                           \
    INTERPOSED int name parameters                                        \
    {                                                                     \
        RETURN_OPENED(label, REAL(name) arguments, result, folder, path); \
    }
#define WRAP_STREAM_OPEN(label, name, parameters, arguments)                                       \
    NEXT(name);                                                                                    \
    INTERPOSED FILE *name parameters                                                               \
    {                                                                                              \
        RETURN_OPENED(label, REAL(name) arguments, result ? result->_fileno : -1, AT_FDCWD, path); \
    }

/* `before` and `after` are expressions, and the latter may use `result`. */
#define WRAP_AROUND(name, before, after, parameters, arguments) \
    NEXT(name);                                                 \
    INTERPOSED int name parameters                              \
    {                                                           \
        before;                                                 \
        int result = REAL(name) arguments;                      \
        after;                                                  \
        return result;                                          \
    }
#define WRAP_AFTER(name, ...) WRAP_AROUND(name, (void)0, __VA_ARGS__)

#define WRAP_ACCEPT(name, flags, parameters, arguments)            \
    NEXT(name);                                                    \
    INTERPOSED int name parameters                                 \
    {                                                              \
        TIMED(#name, WAIT_CONNECT, file, REAL(name) arguments, 0); \
        wait_note_channel(result, socket_with(flags));             \
        return result;                                             \
    }

/* libc changes the working folder itself as it walks a tree. */
#define WRAP_WALK(type, name, changes_folder, parameters, arguments) \
    NEXT(name);                                                      \
    INTERPOSED type name parameters                                  \
    {                                                                \
        if (changes_folder)                                          \
            wait_distrust_folder();                                  \
        return REAL(name) arguments;                                 \
    }

static enum wait_channel socket_with(int flags)
{
    return flags & SOCK_NONBLOCK ? WAIT_NONBLOCKING_SOCKET : WAIT_SOCKET;
}

static void note_pair(int result, const int *ends, enum wait_channel channel)
{
    for (int i = 0; result == 0 && i < 2; i++)
        wait_note_channel(ends[i], channel);
}

static void forget_range(unsigned first, unsigned last, int flags)
{
    if (!(flags & CLOSE_RANGE_CLOEXEC))
        wait_forget_files(first, last);
}

// clang-format off
WRAP_OPEN("open", open, AT_FDCWD, (const char *path, int flags, ...), (path, flags, mode))
WRAP_OPEN("open", open64, AT_FDCWD, (const char *path, int flags, ...), (path, flags, mode))
WRAP_OPEN("openat", openat, at, (int at, const char *path, int flags, ...), (at, path, flags, mode))
WRAP_OPEN("openat", openat64, at, (int at, const char *path, int flags, ...),
          (at, path, flags, mode))
WRAP_FIXED_OPEN("open", __open_2, AT_FDCWD, (const char *path, int flags), (path, flags))
WRAP_FIXED_OPEN("open", __open64_2, AT_FDCWD, (const char *path, int flags), (path, flags))
WRAP_FIXED_OPEN("openat", __openat_2, at, (int at, const char *path, int flags), (at, path, flags))
WRAP_FIXED_OPEN("openat", __openat64_2, at, (int at, const char *path, int flags),
                (at, path, flags))
WRAP_FIXED_OPEN("creat", creat, AT_FDCWD, (const char *path, mode_t mode), (path, mode))
WRAP_FIXED_OPEN("creat", creat64, AT_FDCWD, (const char *path, mode_t mode), (path, mode))
WRAP_STREAM_OPEN("fopen", fopen, (const char *path, const char *mode), (path, mode))
WRAP_STREAM_OPEN("fopen", fopen64, (const char *path, const char *mode), (path, mode))
WRAP_STREAM_OPEN("freopen", freopen, (const char *path, const char *mode, FILE *old),
                 (path, mode, old))
WRAP_STREAM_OPEN("freopen", freopen64, (const char *path, const char *mode, FILE *old),
                 (path, mode, old))

WRAP_AFTER(socket, wait_note_channel(result, socket_with(type)), (int family, int type, int protocol),
           (family, type, protocol))
WRAP_AFTER(socketpair, note_pair(result, ends, WAIT_SOCKET),
           (int family, int type, int protocol, int ends[2]), (family, type, protocol, ends))
WRAP_ACCEPT(accept, 0, (int file, __SOCKADDR_ARG from, socklen_t *length), (file, from, length))
WRAP_ACCEPT(accept4, flags,
            (int file, __SOCKADDR_ARG from, socklen_t *length, int flags),
            (file, from, length, flags))
WRAP_AFTER(pipe, note_pair(result, ends, WAIT_PIPE), (int ends[2]), (ends))
WRAP_AFTER(pipe2, note_pair(result, ends, WAIT_PIPE), (int ends[2], int flags), (ends, flags))
WRAP_AFTER(dup, wait_note_copy(source, result), (int source), (source))
WRAP_AFTER(dup2, wait_note_copy(source, result), (int source, int file), (source, file))
WRAP_AFTER(dup3, wait_note_copy(source, result), (int source, int file, int flags),
           (source, file, flags))

WRAP_AROUND(close, wait_forget_file(file), (void)0, (int file), (file))
WRAP_AROUND(close_range, forget_range(first, last, flags), forget_range(first, last, flags),
            (unsigned first, unsigned last, int flags), (first, last, flags))

WRAP_AFTER(chdir, wait_forget_folder(), (const char *path), (path))
WRAP_AFTER(fchdir, wait_forget_folder(), (int folder), (folder))
WRAP_AFTER(chroot, wait_forget_folder(), (const char *path), (path))
WRAP_WALK(int, nftw, flags & FTW_CHDIR, (const char *path, __nftw_func_t visit, int most, int flags),
          (path, visit, most, flags))
WRAP_WALK(int, nftw64, flags & FTW_CHDIR,
          (const char *path, __nftw64_func_t visit, int most, int flags), (path, visit, most, flags))
WRAP_WALK(FTS *, fts_open, !(flags & FTS_NOCHDIR),
          (char *const *paths, int flags, int (*order)(const FTSENT **, const FTSENT **)),
          (paths, flags, order))
WRAP_WALK(FTS64 *, fts64_open, !(flags & FTS_NOCHDIR),
          (char *const *paths, int flags, int (*order)(const FTSENT64 **, const FTSENT64 **)),
          (paths, flags, order))
// clang-format on

NEXT(closefrom);
NEXT(opendir);
NEXT(closedir);
NEXT(pclose);

INTERPOSED void closefrom(int first)
{
    REAL(closefrom)(first);
    wait_forget_files(first > 0 ? (unsigned)first : 0, UINT_MAX);
}

INTERPOSED DIR *opendir(const char *path)
{
    RETURN_OPENED("opendir", REAL(opendir)(path), result ? dirfd(result) : -1, AT_FDCWD, path);
}

INTERPOSED int closedir(DIR *folder)
{
    DIR *volatile given = folder; /* glibc answers NULL with an error, whatever it declares */

    wait_forget_file(given ? dirfd(given) : -1);
    return REAL(closedir)(given);
}

INTERPOSED int pclose(FILE *stream)
{
    TIMED("pclose", WAIT_CHILD, 0, REAL(pclose)(stream), 0);
    return result;
}

/* libc itself takes the last argument as a pointer, whatever the command. */
#define WRAP_FCNTL(name)                                                                  \
    NEXT(name);                                                                           \
    INTERPOSED int name(int file, int command, ...)                                       \
    {                                                                                     \
        va_list rest;                                                                     \
                                                                                          \
        va_start(rest, command);                                                          \
        void *argument = va_arg(rest, void *);                                            \
        va_end(rest);                                                                     \
        if (command == F_SETLKW || command == F_OFD_SETLKW) {                             \
            TIMED("fcntl", WAIT_FILE_LOCK, file, REAL(name)(file, command, argument), 0); \
            return result;                                                                \
        }                                                                                 \
        if (command == F_SETFL)                                                           \
            wait_note_blocking(file, !((uintptr_t)argument & O_NONBLOCK));                \
        if (command != F_DUPFD && command != F_DUPFD_CLOEXEC)                             \
            return REAL(name)(file, command, argument);                                   \
        int copy = REAL(name)(file, command, argument);                                   \
        wait_note_copy(file, copy);                                                       \
        return copy;                                                                      \
    }

WRAP_FCNTL(fcntl)
WRAP_FCNTL(fcntl64)
