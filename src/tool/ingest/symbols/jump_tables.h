/* Reads the jump tables of stored code, which lie outside it. */
#ifndef SONDE_SYMBOLS_JUMP_TABLES_H
#define SONDE_SYMBOLS_JUMP_TABLES_H

#include "tool/ingest/symbols/module.h"

/* Adds to the profile's `code_links`. */
void jump_tables_store(struct module *module, const struct code *code);

/* Whether a label, which may be NULL, is in a part split from a function as seldom run. */
bool names_cold_part(const char *label);

#endif
