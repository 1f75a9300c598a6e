/* Users' text and tables in GitHub's Markdown. */
#ifndef SONDE_DIFF_MARKDOWN_H
#define SONDE_DIFF_MARKDOWN_H

#include "tool/views/table.h"

#include <stdio.h>

/* As code, so that it is never markup, a link or a mention; safe in a table's cell. */
void markdown_code(FILE *out, const char *text);
/* The columns that text shows. None may be a list. */
void markdown_table(FILE *out, const struct table *table);

#endif
