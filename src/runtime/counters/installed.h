#ifndef SONDE_COUNTERS_INSTALLED_H
#define SONDE_COUNTERS_INSTALLED_H

#include <limits.h>
#include <stdbool.h>

/* The path of `file` in the lib folder of the installation that this code is part of; false if it
 * is not there. */
bool installed_path(const char *file, char path[static PATH_MAX]);

#endif
