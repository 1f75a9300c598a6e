/* Names the source function that a DWARF entry is a copy of. */
#ifndef SONDE_SYMBOLS_DIE_NAMES_H
#define SONDE_SYMBOLS_DIE_NAMES_H

#include "tool/ingest/symbols/names.h"
#include "tool/ingest/symbols/units.h"

struct die_description {
    struct names names;
    struct source_place place;
    const char *identity; /* equal for all copies of one source function, in any unit */
};

/* False if the entry has no name. `is_cxx` asks for parameters in the full name. The caller sets
 * `place` to what should stand if the entry does not say where it is defined. */
bool die_describe(struct units *units, struct arena *arena, Dwarf_Die *die, bool is_cxx,
                  struct die_description *description);
/* The linker's name for the entry, or NULL. */
const char *die_linkage_name(Dwarf_Die *die);
/* Whether an inlined call is better shown as part of its caller. */
bool die_is_artificial(Dwarf_Die *die);

#endif
