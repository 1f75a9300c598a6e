/* Stores the machine code and source of the functions that took real time. */
#ifndef SONDE_SYMBOLS_HOT_H
#define SONDE_SYMBOLS_HOT_H

#include "tool/ingest/symbols/module.h"

/* CPU time, in nanoseconds. */
struct heat {
    double self, total;
    double user; /* the part of `self` that is not the kernel's */
};

struct hot_store {
    struct heat *locations; /* beside the profile's; a total counts each level of a recursion */
    double whole;           /* of all samples */
    size_t code_bytes, source_bytes;
    struct map file_times; /* the files tried so far, to an index of `mtimes_ns` */
    VEC(uint64_t) mtimes_ns;
    const struct kept_files *kept_sources; /* or NULL */
};

void hot_store_init(struct hot_store *store, const struct profile *profile);
/* `locations` are all those of the module, and have their frames. */
void hot_store_module(struct hot_store *store, struct module *module, const uint32_t *locations,
                      size_t count);
void hot_store_free(struct hot_store *store);

#endif
