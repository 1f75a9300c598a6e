/* Adds functions and source files to a profile, each once. */
#ifndef SONDE_SYMBOLS_CATALOG_H
#define SONDE_SYMBOLS_CATALOG_H

#include "tool/result/profile.h"

struct catalog {
    struct profile *profile;
    struct bytes_map files, functions;
};

/* A relative `path` is taken from `folder`, which may be NULL. */
uint32_t catalog_file(struct catalog *catalog, const char *folder, const char *path);
/* Functions of one object are the same if their `identity` is. The text is copied. */
uint32_t catalog_function(struct catalog *catalog, const char *identity,
                          const struct function *function);
/* The function "object+0xaddress". */
uint32_t catalog_unnamed(struct catalog *catalog, uint32_t object, uint64_t address);
void catalog_free(struct catalog *catalog);

/* The path under which a file of a unit that was compiled in `folder` is entered. To be freed. */
char *catalog_whole_path(const char *folder, const char *path);

#endif
