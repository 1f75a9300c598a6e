/* Reads the kernel's files of "key: value" lines. */
#ifndef SONDE_CORE_FIELDS_H
#define SONDE_CORE_FIELDS_H

#include "runtime/export.h"

#include <stdbool.h>

/* The sizes of the process are in it, which /proc/self lacks once the first thread has ended. */
#define FIELDS_OWN_STATUS "/proc/thread-self/status"

/* Shows the lines before the first empty one. False, with errno set, if the file does not open. */
bool fields_read(const char *path, void (*visit)(const char *key, const char *value, void *context),
                 void *context) EXPORTED(fields_read);

#endif
