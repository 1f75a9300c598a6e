/* Puts a finished file in place without ever harming the one that is there. */
#ifndef SONDE_RESULT_TARGET_H
#define SONDE_RESULT_TARGET_H

#include "common/base/error.h"
#include "tool/result/audience.h"

#include <stdbool.h>
#include <stdio.h>

/* A file that is in the way. */
struct old_file {
    const char *path, *bytes;
    size_t size; /* at least 1 */
};

/* What sonde writes. It replaces only an empty file, or one of the same kind. */
struct file_kind {
    const char *name; /* as in "it is not a sonde result" */
    bool (*recognizes)(const struct old_file *file);
};

/* Whether the text is among the first bytes, after at most `most_before` others. */
bool old_file_has(const struct old_file *file, const char *text, size_t most_before);

struct output {
    const char *path; /* as the user wrote it */
    const struct file_kind *kind;
    struct audience audience;
};

/* Whether writing to `path` would replace `file`, which exists. */
bool target_is_file(const char *path, const char *file);

/* Whether target_write could put a file there. Leaves nothing behind. */
int target_check(const struct output *output, struct error *error);

/* A file, or the file that a symbolic link names, is replaced in one step; a pipe or a character
 * device is written to. */
int target_write(const struct output *output, const void *bytes, size_t size, struct error *error);

/* The same for a file that must be new; TARGET_TAKEN if anything has the name. */
enum { TARGET_TAKEN = 1 };
int target_write_new(const struct output *output, const void *bytes, size_t size,
                     struct error *error);

/* As target_write, for what `print` writes, which need not fit in memory. It returns 0, or -1 with
 * `error` set. A file that is named as an open descriptor, such as /dev/stdout, is added to. */
typedef int target_printer(void *context, FILE *out, struct error *error);
int target_print(const struct output *output, target_printer *print, void *context,
                 struct error *error);

/* Shuts all but the audience out of a file that was opened in another way, as by the shell. It
 * leaves alone what is no regular file. */
void target_restrict(int fd, const struct audience *audience);

#endif
