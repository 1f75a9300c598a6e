/* Allocation for the sonde command: running out of memory ends it with a message.
 * Code inside the measured process must not use this, nor the containers built on it. */
#ifndef SONDE_BASE_ALLOC_H
#define SONDE_BASE_ALLOC_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed; never NULL, even for a count of 0. */
void *alloc_array(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *alloc_string(const char *text) __attribute__((returns_nonnull));
char *alloc_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *alloc_vformat(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* The exit status for running out of memory; 1 until set. */
void alloc_set_failure_status(int status);
_Noreturn void alloc_fail(void);

#endif
