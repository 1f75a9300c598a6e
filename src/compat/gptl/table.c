#include "compat/gptl/table.h"

#include "common/base/plain.h"

#include <inttypes.h>
#include <string.h>

enum { CELL_WIDTH = 8, FIRST_ROUNDED_COUNT = 1000000 };

void gptl_print_count(FILE *out, uint64_t count)
{
    if (count < FIRST_ROUNDED_COUNT)
        fprintf(out, "%8" PRIu64, count);
    else
        fprintf(out, "%8.1e", (double)count);
}

void gptl_table_add(struct gptl_table *table, const char *heading, gptl_cell_printer *print,
                    int argument)
{
    if (table->column_count == GPTL_COLUMNS_MOST)
        return;
    struct gptl_column *column = &table->columns[table->column_count++];
    *column = (struct gptl_column){.print = print, .argument = argument};
    for (size_t i = 0; heading[i] && i + 1 < sizeof column->heading; i++)
        column->heading[i] = heading[i] > ' ' && heading[i] <= '~' ? heading[i] : '_';
}

/* Short headings give back the room that long ones took. */
void gptl_print_headings(FILE *out, const struct gptl_table *table)
{
    int room = 0;

    for (int i = 0; i < table->column_count; i++) {
        room += CELL_WIDTH + 1;
        room -= fprintf(out, " %*s", room > 0 ? room - 1 : 0, table->columns[i].heading);
    }
    fputc('\n', out);
}

void gptl_print_cells(FILE *out, const struct gptl_table *table, const struct gptl_totals *totals)
{
    for (int i = 0; i < table->column_count; i++)
        table->columns[i].print(out, (struct gptl_cell){table, totals, table->columns[i].argument});
    fputc('\n', out);
}

int gptl_name_width(const char *name)
{
    int width = 0;

    for (size_t read = 0, size = strlen(name); read < size;) {
        uint32_t character;
        char spelling[8];
        read += plain_decode(name + read, size - read, &character);
        width += plain_is_control(character)
                     ? (int)plain_spell(character, spelling, sizeof spelling)
                     : 1;
    }
    return width;
}

void gptl_print_name(FILE *out, const char *name, int width)
{
    int blanks = width - gptl_name_width(name);

    plain_write(out, name);
    fprintf(out, "%*s", blanks > 0 ? blanks : 0, "");
}
