#include "tool/diff/markdown.h"

#include "common/base/plain.h"
#include "tool/render/number.h"

#include <ctype.h>
#include <string.h>

void markdown_code(FILE *out, const char *text)
{
    char *plain = plain_copy(text, strlen(text));

    /* Readers disagree on escapes inside backticks, but not on character references. */
    if (*plain && !strpbrk(plain, "`|<\\")) {
        fprintf(out, "`%s`", plain);
    } else {
        fputs("<code>", out);
        for (const unsigned char *next = (const unsigned char *)plain; *next; next++)
            fprintf(out, *next < 0x80 && ispunct(*next) ? "&#%d;" : "%c", *next);
        fputs("</code>", out);
    }
    free(plain);
}

static void write_row(FILE *out, const struct table *table, const union cell *cells)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];

        if (!column->title)
            continue;
        fputs("| ", out);
        if (!cell_is_absent(cells[i]) && column_is_measure(column))
            fputs(number_rounded(column->type, cells[i]).text, out);
        else if (!cell_is_absent(cells[i]))
            markdown_code(out, cells[i].text);
        fputc(' ', out);
    }
    fputs("|\n", out);
}

void markdown_table(FILE *out, const struct table *table)
{
    VEC_EACH(column, &table->columns)
        if (column->title)
            fprintf(out, "| %s ", column->title);
    fputs("|\n", out);
    VEC_EACH(column, &table->columns)
        if (column->title)
            fputs(column_is_measure(column) ? "|---:" : "|---", out);
    fputs("|\n", out);
    for (size_t row = 0; row < table->rows.count; row++)
        write_row(out, table, table_cells(table, row));
}
