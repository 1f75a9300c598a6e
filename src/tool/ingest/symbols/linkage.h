/* How an object calls into others: the slots that the loader fills, and the PLT stubs that jump
 * through them. A zeroed table is empty. */
#ifndef SONDE_SYMBOLS_LINKAGE_H
#define SONDE_SYMBOLS_LINKAGE_H

#include "tool/ingest/symbols/symbol_table.h"

struct linkage {
    VEC(const char *) names; /* of the functions called; they last as long as the files */
    struct map slots;        /* from a slot's address to an index of `names` */
    struct spans stubs;      /* to indexes of `names` */
};

void linkage_read(struct linkage *linkage, const struct elf_file *file,
                  const struct symbol_table *symbols);
void linkage_free(struct linkage *linkage);

#endif
