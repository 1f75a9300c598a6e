/* Prepares debug sections for libdw. Left to itself it would expand every compressed section,
 * needed or not, with zlib; and before elfutils 0.189 it cannot read zstd. */
#ifndef SONDE_SYMBOLS_SECTIONS_H
#define SONDE_SYMBOLS_SECTIONS_H

#include "tool/ingest/symbols/elf_file.h"

/* How many bytes sections_expand would have to produce. */
uint64_t sections_expanded_size(const struct elf_file *file);
/* Expands the sections that names and lines come from, and hides the other debug sections.
 * Only libelf's view changes, never the file. False if one is damaged. */
bool sections_expand(struct elf_file *file);
/* The linker leaves the line rows of code that it threw away at address 0, from where they reach
 * into real code, and libdw would mix the two. This moves them out of reach, in memory only. */
void sections_banish_discarded_lines(struct elf_file *file);

#endif
