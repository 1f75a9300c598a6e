#include "preload/file_calls.h"

#include "preload/timed.h"

#include <sys/syscall.h>
#include <unistd.h>

NEXT(syscall);

static const struct file_call {
    short number;
    uint8_t kind;
    uint8_t file; /* which argument, from 0 */
    char name[16];
} file_calls[] = {
    {SYS_read, WAIT_READ, 0, "read"},
    {SYS_readv, WAIT_READ, 0, "readv"},
    {SYS_pread64, WAIT_READ, 0, "pread"},
    {SYS_preadv, WAIT_READ, 0, "preadv"},
    {SYS_preadv2, WAIT_READ, 0, "preadv2"},
    {SYS_recvfrom, WAIT_READ, 0, "recvfrom"},
    {SYS_recvmsg, WAIT_READ, 0, "recvmsg"},
    {SYS_recvmmsg, WAIT_READ, 0, "recvmmsg"},
    {SYS_write, WAIT_WRITE, 0, "write"},
    {SYS_writev, WAIT_WRITE, 0, "writev"},
    {SYS_pwrite64, WAIT_WRITE, 0, "pwrite"},
    {SYS_pwritev, WAIT_WRITE, 0, "pwritev"},
    {SYS_pwritev2, WAIT_WRITE, 0, "pwritev2"},
    {SYS_sendto, WAIT_WRITE, 0, "sendto"},
    {SYS_sendmsg, WAIT_WRITE, 0, "sendmsg"},
    {SYS_sendmmsg, WAIT_WRITE, 0, "sendmmsg"},
    {SYS_sendfile, WAIT_WRITE, 0, "sendfile"},
    {SYS_splice, WAIT_WRITE, 2, "splice"},
    {SYS_vmsplice, WAIT_WRITE, 0, "vmsplice"},
    {SYS_tee, WAIT_WRITE, 1, "tee"},
    {SYS_copy_file_range, WAIT_WRITE, 2, "copy_file_range"},
    {SYS_fsync, WAIT_SYNC, 0, "fsync"},
    {SYS_fdatasync, WAIT_SYNC, 0, "fdatasync"},
    {SYS_syncfs, WAIT_SYNC, 0, "syncfs"},
    {SYS_sync_file_range, WAIT_SYNC, 0, "sync_file_range"},
};

static const struct file_call *file_call_of(long number)
{
    for (size_t i = 0; i < sizeof file_calls / sizeof *file_calls; i++)
        if (file_calls[i].number == number)
            return &file_calls[i];
    return NULL;
}

bool is_file_call(long number)
{
    return file_call_of(number) != NULL;
}

__attribute__((noinline)) long timed_file_call(long number, long a, long b, long c, long d, long e,
                                               long f)
{
    const struct file_call *call = file_call_of(number);
    int file = (int)(call->file == 0 ? a : call->file == 1 ? b : c);
    bool gives_messages = number == SYS_sendmmsg || number == SYS_recvmmsg;

    TIMED(call->name, call->kind, file, REAL(syscall)(number, a, b, c, d, e, f),
          result <= 0      ? 0
          : gives_messages ? bytes_in((const struct mmsghdr *)b, (int)result)
                           : (uint64_t)result);
    return result;
}
