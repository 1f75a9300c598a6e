/* The table of the ELF objects that walks have met. It only grows. */
#ifndef SONDE_UNWIND_OBJECT_H
#define SONDE_UNWIND_OBJECT_H

#include "runtime/unwind/memory.h"

#include <limits.h>
#include <link.h>

enum { MAX_SEGMENTS = 32 };

struct segment {
    uint64_t start, end, flags;
};

/* Addresses are as the file gives them, so they hold wherever it is loaded. */
struct object {
    struct code_object described;
    uint32_t number;
    uint32_t segment_count;
    struct segment segments[MAX_SEGMENTS];
    uint64_t header, header_end;       /* .eh_frame_hdr */
    uint64_t tables_start, tables_end; /* the segment that holds .eh_frame */
    uint64_t build_id_address;
    bool has_go_note;
    uint64_t go_module;    /* see go_x86_64.h */
    uint64_t loader_entry; /* the entry point if this is ld.so, else 0 */
    char path[PATH_MAX];
};

/* The object that the loader has described so; NULL if it is unreadable or memory has run out. */
const struct object *object_intern(const struct dl_find_object *found, bool is_just_loaded,
                                   struct memory *memory);

/* `number` must be one that an object has. */
const struct object *object_numbered(uint32_t number);

/* The segment that holds `address`, if it has the permission `flag`. */
const struct segment *object_segment(const struct object *object, uint64_t address, unsigned flag);

#endif
