#include "tool/ingest/symbols/kept_file.h"

#include "common/base/file_copy.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

const struct kept_file *kept_files_as_of(const struct kept_files *files, const char *path,
                                         uint64_t time_ns)
{
    VEC_EACH(kept, &files->all)
        if (kept->mtime_ns <= time_ns && time_ns <= kept->unchanged_ns &&
            strcmp(kept->path, path) == 0)
            return kept;
    return NULL;
}

int kept_file_open(const struct kept_file *kept)
{
    if (!kept->offset)
        return fcntl(kept->file, F_DUPFD_CLOEXEC, 0);
    struct timespec time = {(time_t)(kept->mtime_ns / 1000000000),
                            (long)(kept->mtime_ns % 1000000000)};
    int file = memfd_create("sonde-kept", MFD_CLOEXEC);

    if (file < 0 || (ftruncate(file, (off_t)kept->size) == 0 &&
                     file_copy(kept->file, kept->offset, file, 0, kept->size) &&
                     fchmod(file, kept->mode & S_IROTH ? 0644 : 0600) == 0 &&
                     futimens(file, (struct timespec[]){time, time}) == 0))
        return file;
    close(file);
    return -1;
}

void kept_files_free(struct kept_files *files)
{
    VEC_EACH(kept, &files->all) {
        if (!kept->offset)
            close(kept->file);
        free(kept->path);
    }
    VEC_FREE(&files->all);
}
