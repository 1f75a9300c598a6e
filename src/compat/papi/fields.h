/* Reads the kernel's files of "key: value" lines. */
#ifndef SONDE_COMPAT_PAPI_FIELDS_H
#define SONDE_COMPAT_PAPI_FIELDS_H

#include <stdbool.h>

/* Shows the lines before the first empty one. False if the file does not open. */
bool papi_read_fields(const char *path,
                      void (*visit)(const char *key, const char *value, void *context),
                      void *context);

#endif
