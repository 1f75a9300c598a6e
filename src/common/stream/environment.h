/* The variables that carry a recording into the next program. The launcher and the exec
 * wrappers add them, and the preload takes them out again, so the program never sees them.
 * Nothing here allocates, so a vfork child may call it. */
#ifndef SONDE_STREAM_ENVIRONMENT_H
#define SONDE_STREAM_ENVIRONMENT_H

#include <stddef.h>

#define RAW_ADDRESS_VARIABLE "SONDE_RAW"

struct injection {
    const char *preload; /* free of spaces and colons, at which the loader splits */
    const char *address; /* of the run file; see address.h */
};

/* As getenv; `environment` may be NULL. */
const char *environment_find(char *const environment[], const char *name);

/* The bytes that environment_inject needs. */
size_t environment_injected_size(char *const environment[], const struct injection *injection);

/* Builds in `space`, which is aligned for pointers, a copy with sonde's variables. */
char **environment_inject(char *const environment[], const struct injection *injection,
                          void *space);

/* Undoes environment_inject in place. Restored entries are made in `space`, which must last
 * and hold environment_injected_size() bytes. */
void environment_restore(char *environment[], const struct injection *injection, char *space);

#endif
