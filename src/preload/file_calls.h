/* I/O that a program does through libc's `syscall`. */
#ifndef SONDE_PRELOAD_FILE_CALLS_H
#define SONDE_PRELOAD_FILE_CALLS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

bool is_file_call(long number);
/* Makes and times such a call. The stand-in jumps here, so the site is that of its own caller. */
long timed_file_call(long number, long a, long b, long c, long d, long e, long f);

static inline uint64_t bytes_in(const struct mmsghdr *messages, int count)
{
    uint64_t bytes = 0;

    for (int i = 0; i < count; i++)
        bytes += messages[i].msg_len;
    return bytes;
}

#endif
