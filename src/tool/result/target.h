/* Puts a finished file in place without ever harming the one that is there. */
#ifndef SONDE_RESULT_TARGET_H
#define SONDE_RESULT_TARGET_H

#include "common/base/error.h"

#include <stdbool.h>
#include <stdio.h>

/* Whether writing to `path` would replace `file`, which exists. */
bool target_is_file(const char *path, const char *file);

/* A file, or the file that a symbolic link names, is replaced in one step; a pipe or a character
 * device is written to. */
int target_write(const char *path, const void *bytes, size_t size, struct error *error);

/* The same for a file that must be new; TARGET_TAKEN if anything has the name. */
enum { TARGET_TAKEN = 1 };
int target_write_new(const char *path, const void *bytes, size_t size, struct error *error);

/* As target_write, for what `print` writes, which need not fit in memory. It returns 0, or -1 with
 * `error` set. */
typedef int target_printer(void *context, FILE *out, struct error *error);
int target_print(const char *path, target_printer *print, void *context, struct error *error);

#endif
