#include "tool/launch/memory_reader.h"

#include "common/base/decimal.h"
#include "tool/launch/sidekick.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAUSE_US = 10000 };

/* 0 if the process is gone. */
static uint64_t resident_pages(unsigned pid)
{
    char path[32], text[64] = "";

    snprintf(path, sizeof path, "/proc/%u/statm", pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    return length > 0 ? decimal_second(text) : 0;
}

static void answer(_Atomic uint64_t *word)
{
    uint64_t question = *word, pid = question >> RAW_MEMORY_PAGE_BITS;

    if (!pid || question != pid << RAW_MEMORY_PAGE_BITS)
        return;
    uint64_t pages = resident_pages((unsigned)pid);
    atomic_compare_exchange_strong(word, &question, pages ? question | pages : 0);
}

pid_t memory_reader_start(struct raw_run *run)
{
    struct stat proc;

    if (!run->traces || stat("/proc/self", &proc) != 0)
        return 0;
    run->proc_device = proc.st_dev;
    pid_t pid = sidekick_fork("memory-reader", -1);
    if (pid != 0)
        return pid;
    for (;; usleep(PAUSE_US))
        for (size_t i = 0; i < RAW_MEMORY_WORDS; i++)
            answer(&run->memory[i]);
}
