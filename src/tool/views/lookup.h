/* Finds functions by the name that a user typed. */
#ifndef SONDE_VIEWS_LOOKUP_H
#define SONDE_VIEWS_LOOKUP_H

#include "common/base/error.h"
#include "common/base/nearest.h"
#include "tool/result/profile.h"

/* Returns a flag for each of the profile's functions, for the caller to free, or NULL with near
 * names in `error` if none matches. The first of these that matches anything counts: the name,
 * full name or symbol; the name without its scopes or template arguments; that in any letter case.
 * NAME@PLACE keeps those in the object or source file whose base name is PLACE. */
bool *lookup_functions(const struct profile *profile, const char *typed, struct error *error);

/* Sets "no WHAT matches 'TYPED'", with the near names or else `advice`. Returns -1. */
int lookup_fail(const struct nearest *nearest, const char *what, const char *advice,
                struct error *error);

/* What follows the last slash. */
const char *path_base(const char *path);

/* Marks the regions that `typed` names and all inside them, indexed as by a sample's `region`. It
 * is a name, or the last names of a path with `/` between; a `/` in front asks for the whole path.
 * NULL if none matches, with near names in `error`. */
bool *lookup_regions(const struct profile *profile, const char *typed, struct error *error);

#endif
