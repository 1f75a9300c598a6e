/* What unwind_init learns of the process as it starts. */
#ifndef SONDE_UNWIND_STARTUP_H
#define SONDE_UNWIND_STARTUP_H

#include <link.h>
#include <stdbool.h>

struct startup {
    const struct link_map *program;
    const char *program_name;
    const Elf64_Phdr *program_headers;
    size_t program_header_count;
    const Elf64_Ehdr *vdso;
    uintptr_t loader_bias;
    bool run_through_loader; /* as in `ld.so PROGRAM` */
    size_t object_count;
};

extern __attribute__((visibility("hidden"))) struct startup startup;

/* Whether the object was there at the start, and so is never unloaded. */
bool startup_has(const struct link_map *map);

#endif
