/* The functions that an ELF symbol table names. A zeroed table is empty. */
#ifndef SONDE_SYMBOLS_SYMBOL_TABLE_H
#define SONDE_SYMBOLS_SYMBOL_TABLE_H

#include "common/base/map.h"
#include "tool/ingest/symbols/elf_file.h"

enum { SCOPE_GLOBAL = 0 };

struct elf_symbol {
    const char *name; /* as in the file, perhaps with a version; lasts as long as the file */
    uint64_t address, size;
    uint32_t scope; /* SCOPE_GLOBAL, or a number for the source file that a static is from */
    bool is_local, is_weak, is_obsolete, is_label;
};

struct symbol_table {
    VEC(struct elf_symbol) symbols; /* one for each address: the alias that users know best */
    struct spans extents;           /* to indexes of `symbols` */
    struct bytes_map originals;     /* the scopes and names of all that are no clones; lazy */
    struct elf_file mini_debug;     /* closed unless names come from there */
    bool is_full;                   /* else it has exported names at most */
    bool has_variables;             /* in place of functions */
};

/* Reads the full table of `debug` (which may be closed) or `file`, or else the dynamic one
 * with what MiniDebugInfo adds. */
void symbol_table_read(struct symbol_table *table, const struct elf_file *file,
                       const struct elf_file *debug);
/* The same for the variables, instead of the functions. */
void symbol_table_read_variables(struct symbol_table *table, const struct elf_file *file,
                                 const struct elf_file *debug);
/* The symbol whose stated extent holds the address, or NULL. */
const struct elf_symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
/* The last symbol that starts at or before the address, or NULL. `*next` is where another does. */
const struct elf_symbol *symbol_table_before(const struct symbol_table *table, uint64_t address,
                                             uint64_t *next);
/* The scope of the source function: a clone is always local, even that of a global function. */
uint32_t symbol_table_source_scope(struct symbol_table *table, const struct elf_symbol *symbol);
void symbol_table_free(struct symbol_table *table);

#endif
