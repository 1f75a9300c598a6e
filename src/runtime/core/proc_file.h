/* Reads the kernel's files of numbers. Safe in a signal handler. */
#ifndef SONDE_CORE_PROC_FILE_H
#define SONDE_CORE_PROC_FILE_H

#include "common/base/syscall.h"

#include <fcntl.h>
#include <stdint.h>

/* Of a file that starts with two numbers and a blank between them; 0 if it cannot be read. */
static inline uint64_t proc_second_number(const char *path)
{
    char text[64] = "";
    long file = SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    const char *at = text;
    uint64_t number = 0;

    if (file < 0)
        return 0;
    SYSCALL(read, file, text, sizeof text - 1);
    SYSCALL(close, file);
    while (*at && *at++ != ' ')
        continue;
    for (; *at >= '0' && *at <= '9'; at++)
        number = 10 * number + (uint64_t)(*at - '0');
    return number;
}

#endif
