/* The one table of canonical names. */
#ifndef SONDE_COUNTERS_CATALOG_H
#define SONDE_COUNTERS_CATALOG_H

#include "runtime/counters/counters.h"

struct catalog_entry {
    const char *name, *preset, *alias, *unit, *meaning;
    bool is_of_cpu, is_instant;
};

/* Ends with an entry that has no name. */
extern const struct catalog_entry catalog[];

/* By its name, preset or alias, or by libpfm4's name for it; NULL if there is none. */
const struct catalog_entry *catalog_find(const char *name);

#endif
