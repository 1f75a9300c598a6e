/* Names are read when the run has ended, and by then a program or library may have been rebuilt or
 * deleted. So processes ask the launcher's keeper to keep the files that they load. It holds them
 * open, or copies them into the raw folder. */
#ifndef SONDE_STREAM_KEPT_RECORD_H
#define SONDE_STREAM_KEPT_RECORD_H

#include "common/stream/frame.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

/* Which build of an object: by its build id, or without one by its file's size and time. */
struct raw_build {
    uint64_t file_size, file_mtime_ns;
    uint8_t id[RAW_BUILD_ID_BYTES];
    uint32_t id_size;
};

/* The contents of a RAW_CHUNK_REQUEST. */
struct raw_request {
    uint64_t earlier; /* the offset of the request before it in the run's list, or 0 */
    struct raw_build build;
    int32_t pid;
    char path[];
};

/* Whether the system's packages put the file there. They never write over one, and seldom replace
 * it between its loading and its first sample. */
static inline bool is_packaged_path(const char *path)
{
    static const char starts[][12] = {"/lib/", "/bin/", "/lib64/", "/libexec/", "/sbin/"};

    if (strncmp(path, "/usr/", strlen("/usr/")) == 0)
        path += strlen("/usr");
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(path, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* Whether it was made, moved or changed in the day before the run or since. A file that a program
 * deletes as soon as it is loaded always was. */
static inline bool is_fresh_file(const struct stat *status, uint64_t start_unix_ns)
{
    enum { DAY_S = 24 * 60 * 60 };

    return status->st_ctim.tv_sec + DAY_S > (time_t)(start_unix_ns / 1000000000);
}

#endif
