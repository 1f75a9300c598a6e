/* Takes out of a profile what a file that is passed on must not hold. */
#ifndef SONDE_RESULT_SHARING_H
#define SONDE_RESULT_SHARING_H

#include "tool/result/profile.h"

/* Leaves of the source files only the functions that have costs. */
void sharing_trim_source(struct profile *profile);

/* For a new result or an export that is made from one of sonde 1.0, which held whole source files
 * and commands. Trims the source and masks secrets; a later result is left as it is. */
void sharing_prepare_result(struct profile *profile);
/* The same, and of the children's arguments it leaves only the names of files that exist now. */
void sharing_prepare_export(struct profile *profile);

#endif
