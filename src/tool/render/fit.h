/* Measures and shortens text that plain_copy made, in a terminal's columns. */
#ifndef SONDE_RENDER_FIT_H
#define SONDE_RENDER_FIT_H

#include <stddef.h>

size_t fit_width(const char *plain);
/* The number of bytes that fill at most `width` columns. */
size_t fit_prefix(const char *plain, size_t width);

/* Each shortens the text in place to at most `width` columns, and marks the cut with dots. */
void fit_cut_end(char *plain, size_t width);
/* Drops template arguments first, and then outer scopes. A method, a line number or an offset stays
 * whole while the text before it can give way. Any other text loses its middle. */
void fit_cut_name(char *plain, size_t width);

#endif
