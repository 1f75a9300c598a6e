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

/* Has the result say that some calls of this process could not be seen. */
void redirect_note_failure(void);

#endif
