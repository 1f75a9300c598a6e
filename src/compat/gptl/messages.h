/* GPTL's errors and warnings. All are counted, and the first ten of each kind are printed. */
#ifndef SONDE_GPTL_MESSAGES_H
#define SONDE_GPTL_MESSAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Returns -1, or ends the process if the program asked for GPTLabort_on_error. The text may hold
 * any bytes. */
int gptl_error(const char *call, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));
void gptl_warn(const char *call, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

/* To stdout, under GPTLverbose. */
void gptl_tell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* False, after an error, unless the name is one that a timer may have. */
bool gptl_check_name(const char *call, const char *name, size_t length);

/* The error for a null pointer where a result should go. */
int gptl_null_error(const char *call);

void gptl_messages_reset(void);

#endif
