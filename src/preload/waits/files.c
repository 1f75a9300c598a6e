/* I/O on descriptors, which is also how Fortran's and C++'s libraries do theirs. */
#include "preload/timed.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

/* A fortified call is shown under the name that the source has. */
#define WRAP_AS(label, name, kind, parameters, arguments)                                  \
    INTERPOSED ssize_t name parameters;                                                    \
    NEXT(name);                                                                            \
    INTERPOSED ssize_t name parameters                                                     \
    {                                                                                      \
        TIMED(label, kind, file, REAL(name) arguments, result > 0 ? (uint64_t)result : 0); \
        return result;                                                                     \
    }
#define WRAP_IO(name, ...) WRAP_AS(#name, name, __VA_ARGS__)
#define WRAP_IO_64(name, name_64, ...) \
    WRAP_AS(#name, name, __VA_ARGS__) WRAP_AS(#name, name_64, __VA_ARGS__)

typedef const struct iovec *pieces;

// clang-format off
WRAP_IO(read, WAIT_READ, (int file, void *data, size_t size), (file, data, size))
WRAP_IO(readv, WAIT_READ, (int file, pieces data, int count), (file, data, count))
WRAP_IO_64(pread, pread64, WAIT_READ, (int file, void *data, size_t size, off_t at),
           (file, data, size, at))
WRAP_IO_64(preadv, preadv64, WAIT_READ, (int file, pieces data, int count, off_t at),
           (file, data, count, at))
WRAP_IO_64(preadv2, preadv64v2, WAIT_READ, (int file, pieces data, int count, off_t at, int flags),
           (file, data, count, at, flags))
WRAP_IO(recv, WAIT_READ, (int file, void *data, size_t size, int flags), (file, data, size, flags))
WRAP_IO(recvfrom, WAIT_READ,
        (int file, void *data, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *length),
        (file, data, size, flags, from, length))
WRAP_IO(recvmsg, WAIT_READ, (int file, struct msghdr *message, int flags), (file, message, flags))
WRAP_AS("read", __read_chk, WAIT_READ, (int file, void *data, size_t size, size_t room),
        (file, data, size, room))
WRAP_AS("pread", __pread_chk, WAIT_READ, (int file, void *data, size_t size, off_t at, size_t room),
        (file, data, size, at, room))
WRAP_AS("pread", __pread64_chk, WAIT_READ,
        (int file, void *data, size_t size, off_t at, size_t room), (file, data, size, at, room))
WRAP_AS("recv", __recv_chk, WAIT_READ, (int file, void *data, size_t size, size_t room, int flags),
        (file, data, size, room, flags))
WRAP_AS("recvfrom", __recvfrom_chk, WAIT_READ,
        (int file, void *data, size_t size, size_t room, int flags, __SOCKADDR_ARG from,
         socklen_t *length),
        (file, data, size, room, flags, from, length))

WRAP_IO(write, WAIT_WRITE, (int file, const void *data, size_t size), (file, data, size))
WRAP_IO(writev, WAIT_WRITE, (int file, pieces data, int count), (file, data, count))
WRAP_IO_64(pwrite, pwrite64, WAIT_WRITE, (int file, const void *data, size_t size, off_t at),
           (file, data, size, at))
WRAP_IO_64(pwritev, pwritev64, WAIT_WRITE, (int file, pieces data, int count, off_t at),
           (file, data, count, at))
WRAP_IO_64(pwritev2, pwritev64v2, WAIT_WRITE,
           (int file, pieces data, int count, off_t at, int flags), (file, data, count, at, flags))
WRAP_IO(send, WAIT_WRITE, (int file, const void *data, size_t size, int flags),
        (file, data, size, flags))
WRAP_IO(sendto, WAIT_WRITE,
        (int file, const void *data, size_t size, int flags, __CONST_SOCKADDR_ARG to,
         socklen_t length),
        (file, data, size, flags, to, length))
WRAP_IO(sendmsg, WAIT_WRITE, (int file, const struct msghdr *message, int flags),
        (file, message, flags))
WRAP_IO_64(sendfile, sendfile64, WAIT_WRITE, (int file, int source, off_t *at, size_t size),
           (file, source, at, size))
WRAP_IO(copy_file_range, WAIT_WRITE,
        (int source, off_t *from, int file, off_t *to, size_t size, unsigned flags),
        (source, from, file, to, size, flags))
WRAP_IO(splice, WAIT_WRITE,
        (int source, off_t *from, int file, off_t *to, size_t size, unsigned flags),
        (source, from, file, to, size, flags))

WRAP(int, fsync, WAIT_SYNC, file, (int file), (file))
WRAP(int, fdatasync, WAIT_SYNC, file, (int file), (file))
WRAP(int, syncfs, WAIT_SYNC, file, (int file), (file))
WRAP(int, msync, WAIT_SYNC, WAIT_NO_FILE, (void *start, size_t size, int flags),
     (start, size, flags))
WRAP(int, connect, WAIT_CONNECT, file, (int file, __CONST_SOCKADDR_ARG to, socklen_t length),
     (file, to, length))
WRAP(int, accept, WAIT_CONNECT, file, (int file, __SOCKADDR_ARG from, socklen_t *length),
     (file, from, length))
WRAP(int, accept4, WAIT_CONNECT, file,
     (int file, __SOCKADDR_ARG from, socklen_t *length, int flags), (file, from, length, flags))
WRAP_IF(!(operation & (LOCK_NB | LOCK_UN)), int, flock, WAIT_FILE_LOCK, file,
        (int file, int operation), (file, operation))
WRAP_IF(operation == F_LOCK, int, lockf, WAIT_FILE_LOCK, file,
        (int file, int operation, off_t size), (file, operation, size))
WRAP_IF(operation == F_LOCK, int, lockf64, WAIT_FILE_LOCK, file,
        (int file, int operation, off_t size), (file, operation, size))
// clang-format on

static int forget(int file)
{
    if (file >= 0)
        wait_forget_files((unsigned)file, (unsigned)file);
    return file;
}

static int end_open(struct wait_call *call, int file)
{
    call->object = (uintptr_t)forget(file);
    wait_end(call, 0);
    return file;
}

#define RETURN_OPENED(label, expression)                               \
    struct wait_call call = WAIT_CALL(label, WAIT_OPEN, WAIT_NO_FILE); \
    wait_begin(&call);                                                 \
    return end_open(&call, expression)

#define WRAP_OPEN(label, name, parameters, arguments)                      \
    NEXT(name);                                                            \
    INTERPOSED int name parameters                                         \
    {                                                                      \
        va_list rest;                                                      \
                                                                           \
        va_start(rest, flags);                                             \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                      \
        RETURN_OPENED(label, REAL(name) arguments);                        \
    }
#define WRAP_FIXED_OPEN(label, name, parameters, arguments) \
    INTERPOSED int name parameters;                         \
    NEXT(name);                                             \
    INTERPOSED int name parameters                          \
    {                                                       \
        RETURN_OPENED(label, REAL(name) arguments);         \
    }

/* Before, since another thread may get the number at once; and after, since one may have used it
 * meanwhile. */
#define WRAP_CLOSE(name, first, last, parameters, arguments)    \
    NEXT(name);                                                 \
    INTERPOSED int name parameters                              \
    {                                                           \
        wait_forget_files((unsigned)(first), (unsigned)(last)); \
        int result = REAL(name) arguments;                      \
        wait_forget_files((unsigned)(first), (unsigned)(last)); \
        return result;                                          \
    }

// clang-format off
WRAP_OPEN("open", open, (const char *path, int flags, ...), (path, flags, mode))
WRAP_OPEN("open", open64, (const char *path, int flags, ...), (path, flags, mode))
WRAP_OPEN("openat", openat, (int at, const char *path, int flags, ...), (at, path, flags, mode))
WRAP_OPEN("openat", openat64, (int at, const char *path, int flags, ...), (at, path, flags, mode))
WRAP_FIXED_OPEN("open", __open_2, (const char *path, int flags), (path, flags))
WRAP_FIXED_OPEN("open", __open64_2, (const char *path, int flags), (path, flags))
WRAP_FIXED_OPEN("openat", __openat_2, (int at, const char *path, int flags), (at, path, flags))
WRAP_FIXED_OPEN("openat", __openat64_2, (int at, const char *path, int flags), (at, path, flags))
WRAP_FIXED_OPEN("creat", creat, (const char *path, mode_t mode), (path, mode))
WRAP_FIXED_OPEN("creat", creat64, (const char *path, mode_t mode), (path, mode))

WRAP_CLOSE(close, file, file, (int file), (file))
WRAP_CLOSE(dup2, file, file, (int source, int file), (source, file))
WRAP_CLOSE(dup3, file, file, (int source, int file, int flags), (source, file, flags))
WRAP_CLOSE(close_range, first, last, (unsigned first, unsigned last, int flags),
           (first, last, flags))
// clang-format on

NEXT(closefrom);

INTERPOSED void closefrom(int first)
{
    REAL(closefrom)(first);
    wait_forget_files(0, UINT_MAX);
}
