/* MiniDebugInfo: the .gnu_debugdata section of RHEL's and Fedora's packages. It is an ELF file,
 * packed with xz, whose symbol table has the functions that the dynamic one lacks. */
#ifndef SONDE_SYMBOLS_MINI_DEBUG_H
#define SONDE_SYMBOLS_MINI_DEBUG_H

#include "tool/ingest/symbols/elf_file.h"

/* Leaves `mini` closed if there is none, or if it is damaged. */
void mini_debug_open(const struct elf_file *file, struct elf_file *mini);

#endif
