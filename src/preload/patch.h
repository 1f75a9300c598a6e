/* Makes a part of a loaded object writable for a moment. The change is to this process's copy. */
#ifndef SONDE_PRELOAD_PATCH_H
#define SONDE_PRELOAD_PATCH_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct patch {
    uintptr_t start, end; /* of whole pages */
    int protection;       /* to go back to */
};

/* The object's next program header of that type; its first if `previous` is NULL. */
const Elf64_Phdr *segment_after(const struct link_map *map, unsigned type,
                                const Elf64_Phdr *previous);

/* Opens all of the segment, or of the part that is read-only after relocation, that holds `place`.
 * Code stays executable meanwhile. False if the system refuses; else patch_end must follow. */
bool patch_begin(struct patch *patch, const struct link_map *map, const void *place);
void patch_end(const struct patch *patch);

#endif
