#ifndef SONDE_LIFECYCLE_EARLY_LIBC_H
#define SONDE_LIFECYCLE_EARLY_LIBC_H

/* Makes getenv and dlopen safe before libc's constructors, by running them now; they may run
 * twice. Otherwise a dlopen would run them, once and for all, with no arguments or environment.
 * `arguments` is the kernel's list, which the environment follows. */
void early_libc_init(char *const arguments[]);

#endif
