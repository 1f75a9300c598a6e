/* Some look-ups never meet the preload: those of a library loaded with RTLD_DEEPBIND or dlmopen,
 * and dlsym with a handle or RTLD_NEXT. They end at libc's symbol table, so that is made to name
 * the stand-ins. The loader searches as it always did, and a name that ends elsewhere stays as it
 * is. */
#ifndef SONDE_PRELOAD_REDIRECT_H
#define SONDE_PRELOAD_REDIRECT_H

#include "preload/dynamic.h"

/* Redirects each function of `stand_ins` that `is_wanted`, and that goes straight on to `libc`. */
void redirect_libc(const struct dynamic *libc, const struct dynamic *stand_ins,
                   bool (*is_wanted)(const char *name));

/* A symbol of libc that now names a stand-in. */
struct redirected {
    const Elf64_Sym *symbol;
    Elf64_Sym original;
    const char *name;
    char *start; /* of libc's function */
};

/* The first in libc's table of those whose function holds `address`, or NULL. */
const struct redirected *redirect_symbol_over(const void *address);

/* Libc's function if its symbol now gives `address`, else `address`. */
const void *redirect_undone(const void *address);

/* Has the result say that some calls of this process could not be seen. */
void redirect_note_failure(void);

#endif
