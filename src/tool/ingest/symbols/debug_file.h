/* Finds the files that hold an object's debug information, and checks that they belong to it. */
#ifndef SONDE_SYMBOLS_DEBUG_FILE_H
#define SONDE_SYMBOLS_DEBUG_FILE_H

#include "tool/ingest/symbols/elf_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

enum debug_search {
    DEBUG_FILE_FOUND,
    DEBUG_FILE_ABSENT,
    DEBUG_FILE_STALE, /* the file that the object names is from another build */
};

bool debug_file_has_dwarf(const struct elf_file *file);
/* Opens the separate debug file, by build id or by debug link. */
enum debug_search debug_file_find(const struct elf_file *object, bool use_debuginfod,
                                  struct elf_file *found);
/* Opens the file that dwz made `debug` share with others, given its link's name and build id. */
bool debug_file_find_shared(const struct elf_file *debug, const char *name, const char *build_id,
                            bool use_debuginfod, struct elf_file *found);
/* Why nothing can be downloaded, as a phrase; or NULL. */
const char *debug_file_download_obstacle(void);

#endif
