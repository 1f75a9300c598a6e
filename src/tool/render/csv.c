/* A table as CSV: a line of keys, then the rows, quoted as RFC 4180 asks. */
#include "common/base/plain.h"
#include "tool/render/number.h"
#include "tool/render/render.h"
#include "tool/render/words.h"

#include <string.h>

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Some
 * also split at semicolons, so those are quoted too. */
static void write_text(FILE *out, const char *text)
{
    char *plain = plain_copy(text, strlen(text));
    char first = plain[strspn(plain, " ")];
    bool is_quoted = strpbrk(plain, "\",;") != NULL;

    if (is_quoted)
        putc_unlocked('"', out);
    if (first && strchr("=+-@", first))
        putc_unlocked('\'', out);
    for (const char *next = plain; *next; next++) {
        if (*next == '"')
            putc_unlocked('"', out);
        putc_unlocked(*next, out);
    }
    if (is_quoted)
        putc_unlocked('"', out);
    free(plain);
}

static void write_cell(FILE *out, enum column_type type, union cell cell)
{
    if (cell_is_absent(cell))
        return;
    if (type == COLUMN_TEXT || type == COLUMN_PATH) {
        write_text(out, cell.text);
    } else if (type == COLUMN_LIST) {
        char *joined = words_join(cell.list, "/");
        write_text(out, joined);
        free(joined);
    } else {
        fputs_unlocked(number_exact(type, cell).text, out);
    }
}

/* The line of keys if `cells` is NULL. */
static void write_line(FILE *out, const struct table *table, const union cell *cells)
{
    bool is_first = !table->is_tree;

    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];

        if (!column->key)
            continue;
        if (!is_first)
            putc_unlocked(',', out);
        is_first = false;
        if (cells)
            write_cell(out, column->type, cells[i]);
        else
            write_text(out, column->key);
    }
    putc_unlocked('\n', out);
}

void render_csv(FILE *out, const struct table *table)
{
    if (table->is_tree)
        fputs("id,parent,depth", out);
    write_line(out, table, NULL);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = &table->rows.items[i];

        if (table->is_tree && row->parent == NONE)
            fprintf(out, "%zu,,0", i);
        else if (table->is_tree)
            fprintf(out, "%zu,%u,%u", i, row->parent, row->depth);
        write_line(out, table, table_cells(table, i));
    }
}
