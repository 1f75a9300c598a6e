/* An experiment in memory, and its quantities in the threads that are selected. */
#ifndef SONDE_GPROFNG_LOADED_H
#define SONDE_GPROFNG_LOADED_H

#include "tool/gprofng/metrics.h"
#include "tool/views/selection.h"

struct function_code {
    uint64_t address, size; /* 0 if the code is not stored */
    uint32_t stretches;
};

struct loaded {
    const char *name;
    struct profile profile;
    unsigned recorded;          /* a set of quantities */
    struct function_code *code; /* by function */
    uint32_t *thread_numbers;   /* by thread: from 1 in each process, in order of start */
    uint32_t most_threads;      /* of one process */
    bool *is_selected;          /* by that number; NULL for all threads */
    char *selected;             /* as the user wrote it; NULL likewise */
};

/* `name` is a folder that holds result.sonde, or a result. A failure leaves nothing to free. */
int loaded_open(const char *name, struct loaded *loaded, struct error *error);
void loaded_close(struct loaded *loaded);

/* `thread` may be NONE. */
bool loaded_selects(const struct loaded *loaded, uint32_t thread);

/* A part of a quantity. */
struct share {
    uint32_t thread, stack; /* either may be NONE */
    uint64_t amount;
    const char *file; /* of input and output */
};

struct shares {
    VEC(struct share) list;
};

struct shares loaded_shares(const struct loaded *loaded, enum quantity quantity);
/* A selection whose costs hold the quantity in `ns`, whatever its unit. */
struct selection loaded_selection(const struct loaded *loaded, enum quantity quantity);

#endif
