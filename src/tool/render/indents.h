/* What stands before each name of a tree in text. */
#ifndef SONDE_RENDER_INDENTS_H
#define SONDE_RENDER_INDENTS_H

#include "tool/views/table.h"

struct indents {
    const char **by_row; /* NULL if the table is no tree */
    struct arena text;
};

/* They stay short at any depth: one that grows too wide starts again, behind "[DEPTH] ". */
struct indents indents_make(const struct table *table);
void indents_free(struct indents *indents);

#endif
