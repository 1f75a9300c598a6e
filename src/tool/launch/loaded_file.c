#include "tool/launch/loaded_file.h"

#include "common/base/alloc.h"
#include "tool/ingest/symbols/elf_file.h"

#include <dirent.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* The file is read, since a mapping would fault if it were written over just now. */
static bool is_of_build(int file, const struct stat *status, const struct raw_build *build)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    bool is_same = elf && elf_kind(elf) == ELF_K_ELF;
    const void *id;

    if (is_same && build->id_size)
        is_same = dwelf_elf_gnu_build_id(elf, &id) >= (ssize_t)build->id_size &&
                  memcmp(id, build->id, build->id_size) == 0;
    else if (is_same)
        is_same = (uint64_t)status->st_size == build->file_size &&
                  regular_file_mtime_ns(status) == build->file_mtime_ns;
    elf_end(elf);
    return is_same;
}

/* Frees `path`. */
static int try_path(char *path, const struct raw_request *request, struct stat *status)
{
    int file = regular_file_open(path, status);

    free(path);
    if (file < 0 || is_of_build(file, status, &request->build))
        return file;
    close(file);
    return -1;
}

/* Tries each link in one of the process's folders under /proc that names the file. */
static int try_links(const char *name, const struct raw_request *request, struct stat *status)
{
    char *folder = alloc_format("/proc/%d/%s", request->pid, name);
    size_t length = strlen(request->path);
    DIR *listing = opendir(folder);
    int file = -1;

    for (const struct dirent *entry; file < 0 && listing && (entry = readdir(listing));) {
        char target[PATH_MAX];

        if (readlinkat(dirfd(listing), entry->d_name, target, sizeof target) >= (ssize_t)length &&
            memcmp(target, request->path, length) == 0)
            file = try_path(alloc_format("%s/%s", folder, entry->d_name), request, status);
    }
    if (listing)
        closedir(listing);
    free(folder);
    return file;
}

int loaded_file_open(const struct raw_request *request, struct stat *status)
{
    int file = try_path(alloc_string(request->path), request, status);

    if (file < 0)
        file = try_path(alloc_format("/proc/%d/exe", request->pid), request, status);
    if (file < 0)
        file =
            try_path(alloc_format("/proc/%d/root%s", request->pid, request->path), request, status);
    if (file < 0)
        file = try_links("fd", request, status);
    /* These open only with privilege. */
    return file < 0 ? try_links("map_files", request, status) : file;
}
