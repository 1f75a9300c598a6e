/* The compilation units of one object's DWARF. Each is read only when an address needs it. */
#ifndef SONDE_SYMBOLS_UNITS_H
#define SONDE_SYMBOLS_UNITS_H

#include "tool/ingest/symbols/catalog.h"
#include "tool/ingest/symbols/elf_file.h"

#include <elfutils/libdw.h>

/* A namespace, module, type or function. libdw cannot go from an entry to its parent. */
struct unit_scope {
    Dwarf_Die die;
    uint32_t parent; /* in the unit's `scopes`, or NONE */
};

struct unit {
    Dwarf_Die top;     /* holds the line table */
    Dwarf_Die entries; /* holds the functions: `top`, or its other half in a .dwo file */
    bool is_split, is_indexed;
    VEC(struct unit_scope) scopes; /* in the order of the file */
    struct spans functions;        /* to indexes of `scopes` */
};

struct units {
    struct catalog *catalog;
    const struct elf_file *file;
    VEC(struct unit *) all;
    struct map by_handle;     /* from libdw's Dwarf_CU */
    struct spans by_address;  /* to indexes of `all` */
    struct map files;         /* from libdw's text of a path to the profile's file */
    const char *missing_half; /* the name of a .dwo file that was needed in vain, or NULL */
};

/* A place in the source, with NONE and 0 for what is unknown. */
struct source_place {
    uint32_t file, line;
};

void units_read(struct units *units, Dwarf *dwarf, const struct elf_file *file,
                struct catalog *catalog);
void units_free(struct units *units);

/* The indexed unit that holds the address, or that holds the entry. The first may be NULL. */
struct unit *units_at(struct units *units, uint64_t address);
struct unit *units_holding(struct units *units, const Dwarf_Die *die);
/* The scope around a function, type or namespace; false at the top. */
bool units_parent(struct units *units, const Dwarf_Die *die, Dwarf_Die *parent);
/* Adds the entry's address ranges, but not those of code that the linker threw away. */
void units_add_ranges(const struct units *units, Dwarf_Die *die, uint32_t value,
                      struct spans *spans);

/* Where the entry is defined, and where an inlined entry is called. */
struct source_place units_definition(struct units *units, Dwarf_Die *die);
struct source_place units_call_site(struct units *units, Dwarf_Die *die);
/* The line table's place for an address; `*until` is lowered to where its next row starts. */
struct source_place units_line(struct units *units, struct unit *unit, uint64_t address,
                               uint64_t *until);
/* The place of the first row at a function's entry, which is the line that opens it. */
struct source_place units_opening_line(struct units *units, struct unit *unit, uint64_t address);

/* An attribute's text, looked for in the entry's origin and declaration too; or NULL. */
const char *die_text(Dwarf_Die *die, unsigned attribute);
bool die_flag(Dwarf_Die *die, unsigned attribute);
/* Follows a reference of the entry itself. `target` may be `die`. */
bool die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);

/* Damaged DWARF can nest without end or refer in circles, so every walk stops at this depth. */
enum { DIE_DEPTH_LIMIT = 512 };

#endif
