#include "runtime/counters/process.h"

#include "common/base/syscall.h"

#include <fcntl.h>

struct counter_process *_Atomic counter_process;
_Thread_local int64_t counter_own_bytes;

static struct counter_process *map_process(void)
{
    struct counter_process *fresh = map_pages(sizeof *fresh), *other = NULL;

    if (fresh && (SYSCALL(madvise, fresh, sizeof *fresh, MADV_WIPEONFORK) != 0 ||
                  !atomic_compare_exchange_strong(&counter_process, &other, fresh)))
        SYSCALL(munmap, fresh, sizeof *fresh);
    return counter_process;
}

uint64_t counter_generation(void)
{
    static _Atomic uint64_t latest;
    struct counter_process *process = counter_process ? counter_process : map_process();
    uint64_t none = 0;

    if (!process)
        return 0;
    if (process->generation == 0)
        atomic_compare_exchange_strong(&process->generation, &none, ++latest);
    return process->generation;
}

long counter_read_file(const char *path, uintptr_t offset, void *bytes, size_t size)
{
    long file = SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return file;
    long length = SYSCALL(pread64, file, bytes, size, offset);
    SYSCALL(close, file);
    if (length > 0)
        counter_own_bytes += length;
    return length;
}

long counter_read_text(const char *path, char *text, size_t size)
{
    long length = counter_read_file(path, 0, text, size - 1);

    text[length > 0 ? length : 0] = '\0';
    return length;
}
