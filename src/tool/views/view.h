/* A view turns a selection into a table. A new one is a file here and a line in views.def. */
#ifndef SONDE_VIEWS_VIEW_H
#define SONDE_VIEWS_VIEW_H

#include "tool/views/selection.h"
#include "tool/views/table.h"

struct view_request {
    const struct selection *selection;
    bool is_text;   /* columns without a title may stay empty */
    bool is_sorted; /* the user chose the order, perhaps by such a column */
    bool unfold;    /* a tree repeats recursive calls as they happened */
    bool abridge;   /* for a person: a long chain of calls without a branch may be one row */
    /* If not 0, only so many rows in the view's own order are needed. It may count others in
     * `left_out` instead of building them. */
    size_t needed_rows;
};

/* Each fills an empty table with its rows, and sets `sort_column`. */
#define VIEW(name, help) void view_##name(const struct view_request *request, struct table *table);
#include "tool/views/views.def"
#undef VIEW

/* Gives a translated program's times the source `perturbed`; view_build does that itself. */
void view_label_times(const struct profile *profile, struct table *table);

/* `name` is one of views.def. */
void view_build(const char *name, const struct view_request *request, struct table *table);

#endif
