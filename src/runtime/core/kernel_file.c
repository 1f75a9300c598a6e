#include "runtime/core/kernel_file.h"

#include "common/base/decimal.h"
#include "common/base/syscall.h"
#include "runtime/core/aside.h"

#include <fcntl.h>
#include <string.h>

_Thread_local int64_t own_read_bytes;

struct reading {
    const char *path;
    uintptr_t offset;
    void *bytes;
    size_t size;
    long caller;
};

static long read_file(void *data)
{
    const struct reading *reading = data;
    long file = SYSCALL(openat, AT_FDCWD, reading->path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return file;
    long length = SYSCALL(pread64, file, reading->bytes, reading->size, reading->offset);
    SYSCALL(close, file);
    if (length > 0 && SYSCALL(gettid) == reading->caller)
        own_read_bytes += length;
    return length;
}

long kernel_file_read(const char *path, uintptr_t offset, void *bytes, size_t size)
{
    return run_aside(read_file, &(struct reading){path, offset, bytes, size, SYSCALL(gettid)});
}

long kernel_file_text(const char *path, char *text, size_t size)
{
    long length = kernel_file_read(path, 0, text, size - 1);

    text[length > 0 ? length : 0] = '\0';
    return length;
}

long task_file_read(int tid, const char *name, char *text, size_t size)
{
    char path[sizeof "/proc/self/task//" + DECIMAL_BYTES + 15];

    stpcpy(stpcpy(decimal_put(stpcpy(path, "/proc/self/task/"), (uint64_t)tid), "/"), name);
    return kernel_file_text(path, text, size);
}
