/* The file of a loaded object, or one of its sources, as it was during the run: held open, or
 * copied into the raw folder's file of copies. */
#ifndef SONDE_SYMBOLS_KEPT_FILE_H
#define SONDE_SYMBOLS_KEPT_FILE_H

#include "common/base/vec.h"
#include "common/stream/kept_record.h"

struct kept_file {
    char *path; /* where it was */
    struct raw_build build;
    int file;
    uint64_t offset; /* of a copy in `file`; 0 if `file` is the file itself */
    uint64_t size, mtime_ns;
    mode_t mode;
    uint64_t unchanged_ns; /* for a source: it was still the same at this time of day */
};

struct kept_files {
    VEC(struct kept_file) all;
};

/* A file of copies has one after the other, each behind a head that is written last. The contents
 * go to kept_copy_contents_at(), and kept_copy_commit() then makes them count. */
uint64_t kept_copy_contents_at(uint64_t end, const struct kept_file *kept);
bool kept_copy_commit(int copies, uint64_t end, const struct kept_file *kept);

/* Adds all of those that are whole. `copies` may be -1, and stays the caller's. */
void kept_files_read_copies(struct kept_files *files, int copies);

/* The source at `path` as it was at that time of day, or NULL if that is not known. */
const struct kept_file *kept_files_as_of(const struct kept_files *files, const char *path,
                                         uint64_t time_ns);

/* A new descriptor of a file with its contents, time and readers, or -1. */
int kept_file_open(const struct kept_file *kept);

/* Closes the files that were held open. */
void kept_files_free(struct kept_files *files);

#endif
