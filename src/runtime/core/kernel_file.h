/* Reads the kernel's files, in /proc and /sys. Each read goes through run_aside. */
#ifndef SONDE_CORE_KERNEL_FILE_H
#define SONDE_CORE_KERNEL_FILE_H

#include "runtime/export.h"

#include <stddef.h>
#include <stdint.h>

/* What sonde has read on this thread, which is no I/O of the program's. */
extern _Thread_local int64_t own_read_bytes EXPORTED(own_read_bytes);

/* Reads up to `size` bytes at an offset; returns how many, or a negative errno. */
long kernel_file_read(const char *path, uintptr_t offset, void *bytes, size_t size);
/* The same from the start, as a string. */
long kernel_file_text(const char *path, char *text, size_t size) EXPORTED(kernel_file_text);
/* The same for a file of one of this process's threads, whose name has up to 15 letters. Not for a
 * bare thread to call. */
long task_file_read(int tid, const char *name, char *text, size_t size);

#endif
