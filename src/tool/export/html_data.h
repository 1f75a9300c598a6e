/* The parts of a page's data, which page/data.js describes. Each writes members of one JSON object,
 * with a comma before them. */
#ifndef SONDE_EXPORT_HTML_DATA_H
#define SONDE_EXPORT_HTML_DATA_H

#include "tool/views/selection.h"

#include <stdio.h>

/* All of the page but its data; cmake/EmbedPage.cmake makes it from page/. */
extern const unsigned char html_shell[];

/* One way to weigh the call tree. */
struct html_series {
    const char *name;
    const struct selection *selection;
    const uint32_t *functions; /* the page's number for each function; NULL for its own */
};

void html_write_tree(FILE *out, const struct html_series *series, size_t count);
/* The stored files. */
void html_write_files(FILE *out, const struct profile *profile);
/* The cost of each line in each series, whose functions must be the page's. */
void html_write_lines(FILE *out, const struct html_series *series, size_t count);
void html_write_heat(FILE *out, const struct selection *selection);

/* NONE is -1 in the page. */
static inline long long html_index(uint32_t index)
{
    return index == NONE ? -1 : (long long)index;
}

#endif
