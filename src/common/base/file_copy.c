#include "common/base/file_copy.h"

#include "common/base/alloc.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 128 * 1024 };

bool file_is_at(int file, const char *path)
{
    struct stat opened, named;

    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

bool file_copy(int from, uint64_t from_offset, int to, uint64_t to_offset, uint64_t size)
{
    char *block = alloc_resize(NULL, BLOCK_BYTES, 1);
    uint64_t done = 0;

    while (done < size) {
        off_t data = lseek(from, (off_t)(from_offset + done), SEEK_DATA);
        if (data >= 0 || errno == ENXIO)
            done = data < 0 ? size : (uint64_t)data - from_offset;
        if (done >= size)
            break;
        size_t wanted = size - done < BLOCK_BYTES ? size - done : BLOCK_BYTES;
        ssize_t got = pread(from, block, wanted, (off_t)(from_offset + done));
        if (got <= 0 || pwrite(to, block, (size_t)got, (off_t)(to_offset + done)) != got)
            break;
        done += (uint64_t)got;
    }
    free(block);
    return done >= size;
}
