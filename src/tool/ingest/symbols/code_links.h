/* Reads the flow that stored code does not show: its jump tables, and calls that never return. */
#ifndef SONDE_SYMBOLS_CODE_LINKS_H
#define SONDE_SYMBOLS_CODE_LINKS_H

#include "common/isa/flow.h"
#include "tool/ingest/symbols/module.h"

/* What is known of the module whose code is being stored. */
struct decoded_code {
    VEC(struct step) steps; /* of the latest code */
    struct map dead_ends;   /* whether the function at an address never returns */
};

void code_decode(struct decoded_code *decoded, const struct code *code);
/* Adds to the profile's `code_links`. The code is the one that was decoded last. */
void code_links_store(struct module *module, const struct code *code, struct decoded_code *decoded);

/* Whether a label, which may be NULL, is in a part split from a function as seldom run. */
bool names_cold_part(const char *label);

#endif
