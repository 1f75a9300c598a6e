/* What a user sees when the program ends: 80 columns and about 25 lines. */
#ifndef SONDE_RENDER_FIRST_SCREEN_H
#define SONDE_RENDER_FIRST_SCREEN_H

#include "tool/views/selection.h"

#include <stdio.h>

/* `result_path` is where the profile is saved, as the user would type it. */
void first_screen_print(FILE *out, const struct profile *profile, const char *result_path);
/* The same for a part of the run. */
void first_screen_print_selection(FILE *out, const struct selection *selection,
                                  const char *result_path);

#endif
