/* Where code comes from, which decides whether it is counted and whether it can change. */
#ifndef SONDE_EXACT_ORIGIN_H
#define SONDE_EXACT_ORIGIN_H

#include "exact/block.h"

#include <stddef.h>

enum origin_kind {
    ORIGIN_PROGRAM,
    ORIGIN_SYSTEM, /* a library that sonde's own code calls too */
    ORIGIN_SONDE,  /* translated like the rest, so that calls need no care, but never counted */
};

struct origin {
    struct origin *next;
    uintptr_t low, high;
    uintptr_t text_low, text_high; /* its executable segment */
    uintptr_t code_low, code_high; /* around its live blocks */
    enum origin_kind kind;
    bool is_loaded;
    bool is_writable;   /* its blocks check their own bytes each time that they run */
    bool may_go_unseen; /* native code could unload it */
    const void *stamp;  /* a word in its memory that tells this loading from a later one */
    uint32_t stamp_value;
    struct block *blocks;
};

/* The loaded object at an address, or the one origin of all generated code. */
struct origin *origin_of(uintptr_t address);

/* A quick test that needs no lock. */
bool origin_may_be_gone(const struct origin *origin);

/* Whether the object is still loaded there, and all of its live blocks are as they were. */
bool origin_confirm(struct origin *origin);

/* All objects that were ever met. */
struct origin *origin_list(void);
void origin_forget_all(void);

/* Copies what can be read of `size` bytes, and returns how many that was. */
size_t read_memory(void *to, uintptr_t from, size_t size);

#endif
