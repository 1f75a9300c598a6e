#include "tool/ingest/symbols/kept_file.h"

#include "common/base/alloc.h"
#include "common/base/file_copy.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#define COPY_MAGIC 0x79706f6365646e6fULL

/* The path follows, and then the contents. */
struct copy_head {
    uint64_t magic, size, mtime_ns, unchanged_ns;
    struct raw_build build;
    uint32_t mode, path_length;
};

uint64_t kept_copy_contents_at(uint64_t end, const struct kept_file *kept)
{
    return end + sizeof(struct copy_head) + strlen(kept->path);
}

bool kept_copy_commit(int copies, uint64_t end, const struct kept_file *kept)
{
    struct copy_head head = {COPY_MAGIC,
                             kept->size,
                             kept->mtime_ns,
                             kept->unchanged_ns,
                             kept->build,
                             kept->mode,
                             (uint32_t)strlen(kept->path)};

    return ftruncate(copies, (off_t)(kept_copy_contents_at(end, kept) + kept->size)) == 0 &&
           pwrite(copies, kept->path, head.path_length, (off_t)(end + sizeof head)) ==
               head.path_length &&
           pwrite(copies, &head, sizeof head, (off_t)end) == sizeof head;
}

void kept_files_read_copies(struct kept_files *files, int copies)
{
    struct stat status = {0};
    struct copy_head head;

    fstat(copies, &status);
    for (uint64_t at = 0, end = (uint64_t)status.st_size;
         pread(copies, &head, sizeof head, (off_t)at) == sizeof head;) {
        uint64_t offset = at + sizeof head + head.path_length;
        char path[PATH_MAX] = "";

        if (head.magic != COPY_MAGIC || head.build.id_size > RAW_BUILD_ID_BYTES ||
            head.path_length >= sizeof path || offset > end || head.size > end - offset ||
            pread(copies, path, head.path_length, (off_t)(at + sizeof head)) < 0)
            return;
        VEC_PUSH(&files->all,
                 (struct kept_file){alloc_string(path), head.build, copies, offset, head.size,
                                    head.mtime_ns, head.mode, head.unchanged_ns});
        at = offset + head.size;
    }
}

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
