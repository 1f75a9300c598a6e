#include "tool/ingest/symbols/catalog.h"

#include "common/base/alloc.h"

#include <inttypes.h>
#include <string.h>

/* Removes ".", doubled slashes, and each ".." with the folder before it. */
static void tidy_path(char *path)
{
    char *root = path + (*path == '/'), *out = root, *floor = root;

    for (const char *part = root; *part;) {
        size_t size = strcspn(part, "/"), with_slash = size + (part[size] == '/');
        bool is_parent = size == 2 && part[0] == '.' && part[1] == '.';
        if (is_parent && out > floor) {
            for (out--; out > floor && out[-1] != '/';)
                out--;
        } else if (size > 1 || (size == 1 && *part != '.')) {
            memmove(out, part, with_slash);
            out += with_slash;
            if (is_parent)
                floor = out;
        }
        part += with_slash;
    }
    *out = '\0';
}

char *catalog_whole_path(const char *folder, const char *path)
{
    size_t length = folder ? strlen(folder) : 0;
    /* libdw has already put a relative folder before the files that are directly in it. */
    bool is_whole =
        *path == '/' || !length || (strncmp(path, folder, length) == 0 && path[length] == '/');
    char *whole = is_whole ? alloc_string(path) : alloc_format("%s/%s", folder, path);
    /* After a symbolic link, only the file system knows where ".." leads. */
    char *real = *whole == '/' && strstr(whole, "/../") ? realpath(whole, NULL) : NULL;

    if (real) {
        free(whole);
        return real;
    }
    tidy_path(whole);
    return whole;
}

uint32_t catalog_file(struct catalog *catalog, const char *folder, const char *path)
{
    struct profile *profile = catalog->profile;
    char *whole = catalog_whole_path(folder, path);
    uint32_t fresh = (uint32_t)profile->files.count;
    uint32_t file = bytes_map_intern(&catalog->files, whole, strlen(whole), fresh);

    if (file == fresh)
        VEC_PUSH(&profile->files,
                 (struct source_file){.path = arena_string(&profile->text, whole)});
    free(whole);
    return file;
}

uint32_t catalog_function(struct catalog *catalog, const char *identity,
                          const struct function *function)
{
    struct profile *profile = catalog->profile;
    char *key = alloc_format("%u %s", function->object, identity);
    uint32_t fresh = (uint32_t)profile->functions.count;
    uint32_t index = bytes_map_intern(&catalog->functions, key, strlen(key), fresh);

    free(key);
    if (index == fresh) {
        struct function copy = *function;
        copy.name = arena_string(&profile->text, function->name);
        copy.full_name = arena_string(&profile->text, function->full_name);
        copy.symbol_name = arena_string(&profile->text, function->symbol_name);
        VEC_PUSH(&profile->functions, copy);
    }
    return index;
}

uint32_t catalog_unnamed(struct catalog *catalog, uint32_t object, uint64_t address)
{
    char *name =
        alloc_format("%s+0x%" PRIx64, catalog->profile->objects.items[object].name, address);
    uint32_t function = catalog_function(
        catalog, name, &(struct function){name, name, name, object, NONE, 0, FUNCTION_UNNAMED});

    free(name);
    return function;
}

void catalog_free(struct catalog *catalog)
{
    bytes_map_free(&catalog->files);
    bytes_map_free(&catalog->functions);
}
