#include "runtime/unwind/object_path.h"

#include "common/base/syscall.h"
#include "runtime/unwind/startup.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define OWN_PROGRAM "/proc/thread-self/exe"

static bool starts_with(const char *text, const char *prefix)
{
    size_t size = strlen(prefix);

    return strlen(text) >= size && memcmp(text, prefix, size) == 0;
}

/* Returns the path's new length. What does not fit is cut. */
static size_t append(char *path, size_t length, const char *text)
{
    while (*text && length < PATH_MAX - 1)
        path[length++] = *text++;
    path[length] = '\0';
    return length;
}

enum link { LINK_NONE, LINK_NAMED, LINK_DELETED };

/* `path` holds PATH_MAX. */
static enum link read_link(const char *link, char *path)
{
    static const char deleted[] = " (deleted)";
    long length = SYSCALL(readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    long kept = length - (long)(sizeof deleted - 1);

    if (length <= 0 || path[0] != '/')
        return LINK_NONE;
    path[length] = '\0';
    if (kept <= 0 || memcmp(path + kept, deleted, sizeof deleted) != 0)
        return LINK_NAMED;
    path[kept] = '\0';
    return LINK_DELETED;
}

static char *put_hex(char *out, uint64_t number)
{
    for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[number >> shift & 15];
    return out;
}

/* The kernel names a mapping by its exact range, and a segment may have been split or merged;
 * so each is tried. */
static enum link ask_mappings(struct object *object, uintptr_t bias)
{
    static const char folder[] = "/proc/self/map_files/";
    char link[sizeof folder + sizeof "0123456789abcdef-0123456789abcdef"];

    memcpy(link, folder, sizeof folder);
    for (uint32_t i = 0; i < object->segment_count; i++) {
        const struct segment *segment = &object->segments[i];
        char *end = put_hex(link + sizeof folder - 1, (bias + segment->start) & -PAGE_BYTES);

        *end++ = '-';
        *put_hex(end, (bias + segment->end + PAGE_BYTES - 1) & -PAGE_BYTES) = '\0';
        enum link found = read_link(link, object->path);
        if (found)
            return found;
    }
    return LINK_NONE;
}

static void make_absolute(char *path, const char *name)
{
    size_t length = 0;

    if (name[0] != '/' && SYSCALL(getcwd, path, PATH_MAX) > 0 && path[0] == '/') {
        length = strlen(path);
        if (length > 1)
            length = append(path, length, "/");
        while (starts_with(name, "./"))
            name += 2;
    }
    append(path, length, name);
}

static bool is_descriptors_name(const char *name)
{
    return starts_with(name, "/proc/") || starts_with(name, "/dev/fd/");
}

static enum link find_path(struct object *object, const struct link_map *map)
{
    bool is_program = map == startup.program;
    const char *name = is_program ? startup.program_name : map->l_name;
    /* The name given to exec may be a script's, and one under /proc holds only in this process. */
    bool name_holds = !is_program && name[0] == '/' && !is_descriptors_name(name);
    enum link found = LINK_NONE;

    if (is_program && !startup.run_through_loader)
        found = read_link(OWN_PROGRAM, object->path);
    /* Without a build id, only the kernel can tell that the name is another file's by now. */
    if (!found && (!name_holds || !object->described.build_id_size))
        found = ask_mappings(object, map->l_addr);
    if (!found || name_holds)
        make_absolute(object->path, name);
    return found;
}

static bool find_status(const char *path, struct stat *status)
{
    return SYSCALL(newfstatat, AT_FDCWD, path, status, 0) == 0;
}

void object_find_file(struct object *object, const struct link_map *map, bool is_just_loaded)
{
    enum link found = find_path(object, map);
    struct stat status = {0};
    bool is_known;

    if (object->described.build_id_size)
        return;
    if (found != LINK_DELETED)
        is_known = find_status(object->path, &status);
    else if (map == startup.program)
        is_known = !startup.run_through_loader && find_status(OWN_PROGRAM, &status);
    else
        is_known =
            is_just_loaded && is_descriptors_name(map->l_name) && find_status(map->l_name, &status);
    object->described.file_size = is_known ? (uint64_t)status.st_size : UINT64_MAX;
    object->described.file_mtime_ns =
        is_known ? status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec : UINT64_MAX;
}
