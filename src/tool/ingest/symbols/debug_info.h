/* Finds the function, line and inline chain of an address in one object's DWARF. */
#ifndef SONDE_SYMBOLS_DEBUG_INFO_H
#define SONDE_SYMBOLS_DEBUG_INFO_H

#include "tool/ingest/symbols/catalog.h"
#include "tool/ingest/symbols/symbol_table.h"

/* The frames of one address, innermost first. */
struct frame_chain {
    VEC(struct frame) frames;
    uint64_t until; /* the addresses that follow have the same frames at least up to here */
};

/* NULL, with a note, if the DWARF in `file` cannot be used. The arguments must outlast it. */
struct debug_info *debug_info_open(struct catalog *catalog, uint32_t object, struct elf_file *file,
                                   const struct symbol_table *symbols, bool use_debuginfod);
/* Adds at least one frame to an empty chain, and lowers `until`. The last frame's function is
 * NONE if DWARF does not name it. */
void debug_info_frames(struct debug_info *info, uint64_t address, struct frame_chain *chain);
/* The place of the line that opens the function at an address, as a frame with no function. */
struct frame debug_info_opening(struct debug_info *info, uint64_t address);
/* Adds a note if a part that was needed could not be read. Takes NULL too. */
void debug_info_close(struct debug_info *info);

#endif
