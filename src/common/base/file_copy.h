/* Work on files that are known by a descriptor, and may have lost their names. */
#ifndef SONDE_BASE_FILE_COPY_H
#define SONDE_BASE_FILE_COPY_H

#include <stdbool.h>
#include <stdint.h>

/* Whether `path` leads to the open file. */
bool file_is_at(int file, const char *path);

/* Copies `size` bytes to a place that holds zeros, and leaves holes as they are. */
bool file_copy(int from, uint64_t from_offset, int to, uint64_t to_offset, uint64_t size);

#endif
