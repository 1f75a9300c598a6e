/* The extent of each function as the unwind table gives it, which survives stripping. */
#ifndef SONDE_SYMBOLS_UNWIND_ENTRIES_H
#define SONDE_SYMBOLS_UNWIND_ENTRIES_H

#include "tool/ingest/symbols/elf_file.h"

/* Fills and finishes an empty table. A damaged unwind table gives the entries that can be read. */
void unwind_entries_read(const struct elf_file *file, struct spans *entries);

#endif
