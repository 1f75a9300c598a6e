/* An annotation for people, and as a table for programs. */
#ifndef SONDE_ANNOTATE_PRINT_H
#define SONDE_ANNOTATE_PRINT_H

#include "tool/annotate/annotation.h"
#include "tool/render/terminal.h"
#include "tool/views/table.h"

/* Unless `all`, long listings show their hot parts only, and only the heaviest listings show. */
void annotation_print(const struct terminal *terminal, const struct annotation *annotation,
                      bool all);

/* Fills an empty table with every row. It points into the annotation. */
void annotation_tabulate(const struct annotation *annotation, struct table *table);

#endif
