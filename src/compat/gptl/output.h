/* Where a report goes. */
#ifndef SONDE_GPTL_OUTPUT_H
#define SONDE_GPTL_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* Returns false if it ran out of memory. */
typedef bool gptl_printer(FILE *out, void *context);

/* Prints to `path`; or to stderr if that is "stderr" or cannot be written. Numbers have a decimal
 * point in any locale. Returns the result of `call`. */
int gptl_output(const char *call, const char *path, gptl_printer *print, void *context);

/* The first line of every report. */
void gptl_print_version(FILE *out);

#endif
