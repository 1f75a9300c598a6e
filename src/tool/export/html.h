/* Pages that work offline. `export_html` writes that of one result. */
#ifndef SONDE_EXPORT_HTML_H
#define SONDE_EXPORT_HTML_H

#include "tool/views/selection.h"

#include <stdio.h>

/* A differential flame graph of two selections with one metric. Call paths are matched by their
 * functions' full names. Errors in writing to `out` are the caller's to find. */
void html_write_diff(const struct selection *before, const struct selection *after, FILE *out);

#endif
