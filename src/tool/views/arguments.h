/* Tells apart the processes that ran one program, such as a build's compilers. */
#ifndef SONDE_VIEWS_ARGUMENTS_H
#define SONDE_VIEWS_ARGUMENTS_H

#include "tool/result/profile.h"

/* By process: its arguments that not all processes of its program have, once each and without
 * their folders; NULL if there are none. The caller frees the array, and `text` holds the words. */
const char **arguments_that_differ(const struct profile *profile, struct arena *text);

#endif
