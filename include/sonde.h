/* sonde: time named regions of a program. Build with `pkg-config --cflags --libs sonde`.
 * Functions return 0 or a negative errno, and leave errno itself alone. */
#ifndef SONDE_H
#define SONDE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Begin and end a region of the calling thread. Regions nest. The name is copied. */
int sonde_begin(const char *name);
int sonde_end(const char *name);

/* Times the rest of the enclosing block, however it is left. */
#define SONDE_SCOPE(name) SONDE_SCOPE_NUMBERED_(name, __COUNTER__)

/* The rest is for SONDE_SCOPE alone. */
void *sonde_scope_begin(const char *name);
void sonde_scope_end(void *scope);

static inline void sonde_scope_leave_(void *const *scope)
{
    sonde_scope_end(*scope);
}

#define SONDE_SCOPE_NUMBERED_(name, number) SONDE_SCOPE_NAMED_(name, number)
#define SONDE_SCOPE_NAMED_(name, number)                                                \
    void *const sonde_scope_##number __attribute__((cleanup(sonde_scope_leave_), unused)) = \
        sonde_scope_begin(name)

#ifdef __cplusplus
}
#endif

#endif
