#include "runtime/core/resident.h"

#include "common/base/syscall.h"
#include "runtime/core/kernel_file.h"
#include "runtime/core/recording.h"

#include <string.h>

/* getrusage would give the mark of the program before the exec, if that was higher. */
void resident_peak_update(void)
{
    static const char key[] = "\nVmHWM:";
    char text[4096] = "";
    const char *next = text;
    uint64_t kibibytes = 0;

    if (!recording.run->records_heap)
        return;
    task_file_read((int)SYSCALL(gettid), "status", text, sizeof text);
    while (*next && strncmp(next, key, sizeof key - 1) != 0)
        next++;
    for (next += *next != '\0'; *next && *next != '\n'; next++)
        if (*next >= '0' && *next <= '9')
            kibibytes = kibibytes * 10 + (uint64_t)(*next - '0');

    struct raw_header *header = recording.image->stream.header;

    if (kibibytes * 1024 > header->peak_resident_bytes)
        header->peak_resident_bytes = kibibytes * 1024;
}
