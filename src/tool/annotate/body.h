/* Finds where a function ends in its source text, which debug information does not say. */
#ifndef SONDE_ANNOTATE_BODY_H
#define SONDE_ANNOTATE_BODY_H

#include <stdbool.h>

/* A zeroed scan is at the line of the function's definition. */
struct body_scan {
    int depth;
    bool has_braces, in_comment;
};

/* Takes the next line. True if all braces are closed after it, or if it is Fortran's END. */
bool body_ends_on(struct body_scan *scan, const char *line);

#endif
