/* One object's file, opened and checked, with all that can name its addresses. */
#ifndef SONDE_SYMBOLS_MODULE_H
#define SONDE_SYMBOLS_MODULE_H

#include "tool/ingest/symbols/debug_info.h"
#include "tool/ingest/symbols/linkage.h"
#include "tool/ingest/symbols/symbols.h"

struct module {
    struct catalog *catalog;
    uint32_t object;
    struct elf_file file;       /* closed if it is missing or has changed */
    struct elf_file debug_file; /* closed unless there is a separate one */
    struct symbol_table symbols;
    struct debug_info *debug_info; /* or NULL */
    struct map function_of_piece;

    /* Read when first needed. */
    bool has_unwind_entries, has_linkage;
    struct spans unwind_entries;
    struct linkage linkage;
};

struct module_options {
    bool use_debuginfod;
    /* The most bytes of a system package's debug information that are worth decompressing. */
    uint64_t expansion_limit;
};

/* Sets the object's state, with a note for what cannot be read. The module must not move. */
void module_open(struct module *module, struct catalog *catalog, uint32_t object,
                 const struct object_origin *origin, const struct module_options *options);
void module_close(struct module *module);

/* Replaces the chain with that of the address, which has at least one frame. */
void module_frames(struct module *module, uint64_t address, struct frame_chain *chain);
/* The unbroken stretch of one function's code around the address. */
struct span module_extent(struct module *module, uint64_t address);
/* The name, as text in the profile, of code or of a slot that the loader fills; else NULL. */
const char *module_target_name(struct module *module, uint64_t target);

#endif
