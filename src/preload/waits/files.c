/* I/O on descriptors, which is also how Fortran's and C++'s libraries do theirs. */
#include "preload/file_calls.h"
#include "preload/timed.h"

#include <fcntl.h>
#include <sys/eventfd.h>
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

WRAP_IO(vmsplice, WAIT_WRITE, (int file, pieces data, size_t count, unsigned flags),
        (file, data, count, flags))
WRAP_IO(tee, WAIT_WRITE, (int source, int file, size_t size, unsigned flags),
        (source, file, size, flags))

WRAP(int, sync_file_range, WAIT_SYNC, file, (int file, off_t at, off_t size, unsigned flags),
     (file, at, size, flags))
WRAP(int, fsync, WAIT_SYNC, file, (int file), (file))
WRAP(int, fdatasync, WAIT_SYNC, file, (int file), (file))
WRAP(int, syncfs, WAIT_SYNC, file, (int file), (file))
WRAP(int, msync, WAIT_SYNC, WAIT_NO_FILE, (void *start, size_t size, int flags),
     (start, size, flags))
WRAP(int, connect, WAIT_CONNECT, file, (int file, __CONST_SOCKADDR_ARG to, socklen_t length),
     (file, to, length))
WRAP_IF(!(operation & (LOCK_NB | LOCK_UN)), int, flock, WAIT_FILE_LOCK, file,
        (int file, int operation), (file, operation))
WRAP_IF(operation == F_LOCK, int, lockf, WAIT_FILE_LOCK, file,
        (int file, int operation, off_t size), (file, operation, size))
WRAP_IF(operation == F_LOCK, int, lockf64, WAIT_FILE_LOCK, file,
        (int file, int operation, off_t size), (file, operation, size))
// clang-format on

/* All of its messages are one call. */
#define WRAP_MESSAGES(name, kind, parameters, arguments)                        \
    NEXT(name);                                                                 \
    INTERPOSED int name parameters                                              \
    {                                                                           \
        TIMED(#name, kind, file, REAL(name) arguments, bytes_in(list, result)); \
        return result;                                                          \
    }

#define WRAP_EVENT(name, kind, parameters, arguments)                                   \
    NEXT(name);                                                                         \
    INTERPOSED int name parameters                                                      \
    {                                                                                   \
        TIMED(#name, kind, file, REAL(name) arguments, result ? 0 : sizeof(eventfd_t)); \
        return result;                                                                  \
    }

// clang-format off
WRAP_MESSAGES(sendmmsg, WAIT_WRITE, (int file, struct mmsghdr *list, unsigned count, int flags),
              (file, list, count, flags))
WRAP_MESSAGES(recvmmsg, WAIT_READ,
              (int file, struct mmsghdr *list, unsigned count, int flags, struct timespec *timeout),
              (file, list, count, flags, timeout))
WRAP_EVENT(eventfd_read, WAIT_READ, (int file, eventfd_t *value), (file, value))
WRAP_EVENT(eventfd_write, WAIT_WRITE, (int file, eventfd_t value), (file, value))
// clang-format on
