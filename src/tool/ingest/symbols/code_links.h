/* Reads the flow that stored code does not show: its jump tables, and calls that never return. */
#ifndef SONDE_SYMBOLS_CODE_LINKS_H
#define SONDE_SYMBOLS_CODE_LINKS_H

#include "tool/ingest/symbols/module.h"

/* Adds to the profile's `code_links`. `callees` keeps what is learnt of the module's functions,
 * from one call to the next. */
void code_links_store(struct module *module, const struct code *code, struct map *callees);

/* Whether a label, which may be NULL, is in a part split from a function as seldom run. */
bool names_cold_part(const char *label);

#endif
