/* Measured roofs, kept between runs in a small text file. */
#ifndef SONDE_ROOFS_CACHE_H
#define SONDE_ROOFS_CACHE_H

#include "tool/roofs/topology.h"

/* The file for this CPU model, these CPUs and this version of sonde, for the caller to free;
 * NULL if the user has no cache folder. */
char *roofs_cache_path(const struct topology *topology);

/* Fills the profile's roofs. Adds none and returns false if the file is missing or damaged. */
bool roofs_cache_load(const char *path, struct profile *profile);

/* Replaces the file in one step, if it can. */
void roofs_cache_save(const char *path, const struct profile *profile);

#endif
