/* A table as text, JSON or CSV. Each prints the rows in the order that they have. */
#ifndef SONDE_RENDER_RENDER_H
#define SONDE_RENDER_RENDER_H

#include "tool/render/terminal.h"
#include "tool/views/summary.h"
#include "tool/views/table.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV };
/* By enum format, ending with NULL. */
extern const char *const format_names[];

/* The titles and the rows alone, with names cut to the terminal's width if it has one. */
void render_text(const struct terminal *terminal, const struct table *table);
/* One sentence that says where the measures that render_text shows came from. */
void render_text_sources(const struct terminal *terminal, const struct table *table);

/* `summary` is NULL for a table that is not of a result. */
void render_json(FILE *out, const struct table *table, const struct summary *summary);
/* For a page to lay out: every column with its title and type, and each row as a list of cells. */
void render_json_grid(FILE *out, const struct table *table);

struct json_figure {
    const char *key; /* NULL ends a list */
    enum column_type type;
    union cell cell;
};

/* The same, with these figures as the summary. */
void render_json_figures(FILE *out, const struct table *table, const struct json_figure *figures);
void render_csv(FILE *out, const struct table *table);

/* A whole report. As text, that is the table between the summary and the notes. */
void render_report(FILE *out, enum format format, const struct table *table,
                   const struct summary *summary);

#endif
