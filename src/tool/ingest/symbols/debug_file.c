#include "tool/ingest/symbols/debug_file.h"

#include "common/base/alloc.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <libdeflate.h>
#include <string.h>
#include <unistd.h>

/* What identifies the right file: a build id if there is one, else the checksum. */
struct search {
    const char *build_id;
    uint32_t checksum;
    struct elf_file *found;
    bool saw_stale;
};

bool debug_file_has_dwarf(const struct elf_file *file)
{
    GElf_Shdr header;

    return elf_file_section(file, ".debug_info", &header) ||
           elf_file_section(file, ".zdebug_info", &header);
}

static bool belongs(const struct search *search)
{
    size_t size;

    if (*search->build_id)
        return strcmp(search->build_id, search->found->build_id) == 0;
    const char *bytes = elf_rawfile(search->found->elf, &size);
    return bytes && libdeflate_crc32(0, bytes, size) == search->checksum;
}

/* Frees `path`. `self` is the file that asks, which a link of the same name would find again. */
static bool try_path(struct search *search, const struct elf_file *self, char *path)
{
    const char *failure = elf_file_open(search->found, path);

    free(path);
    if (failure)
        return false;
    if (strcmp(search->found->path, self->path) != 0) {
        if (belongs(search))
            return true;
        search->saw_stale = true;
    }
    elf_file_close(search->found);
    return false;
}

static bool try_build_id_in(struct search *search, const struct elf_file *self, const char *folder,
                            size_t length)
{
    const char *id = search->build_id;

    return length && strlen(id) > 2 &&
           try_path(search, self,
                    alloc_format("%.*s/.build-id/%.2s/%s.debug", (int)length, folder, id, id + 2));
}

static bool try_build_id(struct search *search, const struct elf_file *self)
{
    for (const char *folders = getenv("SONDE_DEBUG_PATH"); folders && *folders;) {
        size_t length = strcspn(folders, ":");
        if (try_build_id_in(search, self, folders, length))
            return true;
        folders += length + (folders[length] == ':');
    }
    return try_build_id_in(search, self, SYSTEM_DEBUG_FOLDER, strlen(SYSTEM_DEBUG_FOLDER));
}

/* Tries ROOT/FOLDER-OF-SELF/SUBFOLDER/NAME. */
static bool try_near(struct search *search, const struct elf_file *self, const char *root,
                     const char *subfolder, const char *name)
{
    const char *slash = strrchr(self->path, '/');

    return slash && try_path(search, self,
                             alloc_format("%s%.*s/%s%s", root, (int)(slash - self->path),
                                          self->path, subfolder, name));
}

/* Loaded only on request: it brings in a whole HTTP and TLS stack. */
static void *debuginfod_library(void)
{
    return dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NODELETE);
}

const char *debug_file_download_obstacle(void)
{
    const char *servers = getenv("DEBUGINFOD_URLS");

    if (!servers || !*servers)
        return "DEBUGINFOD_URLS names no server";
    return debuginfod_library() ? NULL : "libdebuginfod is not installed";
}

static bool try_download(struct search *search, const struct elf_file *self)
{
    void *library = *search->build_id ? debuginfod_library() : NULL;

    if (!library)
        return false;
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const char *, int, char **) = dlsym(library, "debuginfod_find_debuginfo");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    void *client = begin && find && end ? begin() : NULL;
    if (!client)
        return false;
    char *path = NULL;
    int fd = find(client, search->build_id, 0, &path);
    end(client);
    if (fd < 0)
        return false;
    close(fd);
    return try_path(search, self, path);
}

enum debug_search debug_file_find(const struct elf_file *object, bool use_debuginfod,
                                  struct elf_file *found)
{
    struct search search = {.build_id = object->build_id, .found = found};
    const char *link = dwelf_elf_gnu_debuglink(object->elf, &search.checksum);

    if (try_build_id(&search, object))
        return DEBUG_FILE_FOUND;
    if (link && (try_near(&search, object, "", "", link) ||
                 try_near(&search, object, "", ".debug/", link) ||
                 try_near(&search, object, SYSTEM_DEBUG_FOLDER, "", link)))
        return DEBUG_FILE_FOUND;
    if (use_debuginfod && try_download(&search, object))
        return DEBUG_FILE_FOUND;
    return search.saw_stale ? DEBUG_FILE_STALE : DEBUG_FILE_ABSENT;
}

bool debug_file_find_shared(const struct elf_file *debug, const char *name, const char *build_id,
                            bool use_debuginfod, struct elf_file *found)
{
    struct search search = {.build_id = build_id, .found = found};

    if (*name == '/' ? try_path(&search, debug, alloc_string(name))
                     : try_near(&search, debug, "", "", name))
        return true;
    return try_build_id(&search, debug) || (use_debuginfod && try_download(&search, debug));
}
