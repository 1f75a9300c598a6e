/* Reads what /proc says of this process's threads. */
#ifndef SONDE_CORE_TASK_FILE_H
#define SONDE_CORE_TASK_FILE_H

#include "common/base/decimal.h"
#include "runtime/counters/process.h"

#include <string.h>

/* As counter_read_text, for a name of up to 15 letters. It borrows a descriptor, so it is kept for
 * the start and end of a thread. Not for a bare thread to call. */
static inline long task_file_read(int tid, const char *name, char *text, size_t size)
{
    char path[sizeof "/proc/self/task//" + DECIMAL_BYTES + 15];

    stpcpy(stpcpy(decimal_put(stpcpy(path, "/proc/self/task/"), (uint64_t)tid), "/"), name);
    return counter_read_text(path, text, size);
}

#endif
