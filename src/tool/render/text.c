/* A table as aligned text: the measures, then the labels. */
#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/render/fit.h"
#include "tool/render/indents.h"
#include "tool/render/number.h"
#include "tool/render/render.h"
#include "tool/render/words.h"

#include <string.h>

enum {
    GAP = 2,
    LEAST_WIDTH = 10,  /* no label is cut to less */
    MOST_PADDING = 56, /* where nothing is cut, a longer label pushes its neighbours aside */
};

struct shown_column {
    size_t index, width;
    const struct column *column;
};

struct layout {
    const struct terminal *terminal;
    const struct table *table;
    struct indents indents;
    VEC(struct shown_column) columns;
};

static bool holds_words(const struct column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_PATH ||
           column->type == COLUMN_LIST;
}

static bool is_shown(const struct table *table, size_t index)
{
    const struct column *column = &table->columns.items[index];

    for (size_t row = 0; column->title && row < table->rows.count; row++)
        if (!cell_is_absent(table_cells(table, row)[index]))
            return true;
    return false;
}

static char *cell_as_text(enum column_type type, union cell cell)
{
    if (cell_is_absent(cell))
        return alloc_string("");
    if (type == COLUMN_TEXT || type == COLUMN_PATH)
        return plain_copy(cell.text, strlen(cell.text));
    if (type != COLUMN_LIST)
        return alloc_string(number_rounded(type, cell).text);
    char *joined = words_join(cell.list, "/"), *plain = plain_copy(joined, strlen(joined));
    free(joined);
    return plain;
}

static const char *indent_of(const struct layout *layout, const struct shown_column *shown,
                             size_t row)
{
    return layout->table->is_tree && shown->index == layout->table->tree_column
               ? layout->indents.by_row[row]
               : "";
}

/* Whether a label may run on over the columns to its right, because they are blank in this row. */
static bool may_run_on(const struct layout *layout, const struct shown_column *shown, size_t row)
{
    const struct shown_column *last = VEC_LAST(&layout->columns);

    for (const struct shown_column *next = shown + 1; next <= last; next++)
        if (!cell_is_absent(table_cells(layout->table, row)[next->index]))
            return false;
    return shown != last && holds_words(shown->column);
}

static void measure_columns(struct layout *layout)
{
    VEC_EACH(shown, &layout->columns) {
        shown->width = strlen(shown->column->title);
        for (size_t row = 0; row < layout->table->rows.count; row++) {
            if (may_run_on(layout, shown, row))
                continue;
            char *text =
                cell_as_text(shown->column->type, table_cells(layout->table, row)[shown->index]);
            size_t width = strlen(indent_of(layout, shown, row)) + fit_width(text);

            shown->width = width > shown->width ? width : shown->width;
            free(text);
        }
    }
}

/* Where a column starts; for the one past the last, where a further one would. */
static size_t start_of(const struct layout *layout, size_t place)
{
    size_t start = 0;

    for (size_t i = 0; i < place; i++)
        start += layout->columns.items[i].width + GAP;
    return start;
}

static bool is_too_wide(const struct layout *layout)
{
    return start_of(layout, layout->columns.count) > layout->terminal->width + GAP;
}

static void drop_spare_columns(struct layout *layout)
{
    for (size_t i = 0; i < layout->columns.count && is_too_wide(layout);) {
        struct shown_column *shown = &layout->columns.items[i];

        if (shown->column->is_spare) {
            memmove(shown, shown + 1, (--layout->columns.count - i) * sizeof *shown);
            measure_columns(layout);
        } else {
            i++;
        }
    }
}

/* Takes from the widest labels until the line fits, but leaves the first a third more room. */
static void narrow_columns(struct layout *layout)
{
    while (is_too_wide(layout)) {
        struct shown_column *widest = NULL;
        size_t most = 0, weight = 3;

        VEC_EACH(shown, &layout->columns) {
            if (!holds_words(shown->column))
                continue;
            if (shown->width > LEAST_WIDTH && shown->width > strlen(shown->column->title) &&
                shown->width * weight > most) {
                widest = shown;
                most = shown->width * weight;
            }
            weight = 4;
        }
        if (!widest)
            return;
        widest->width--;
    }
}

static struct layout plan_layout(const struct terminal *terminal, const struct table *table)
{
    struct layout layout = {.terminal = terminal, .table = table, .indents = indents_make(table)};

    for (int measures = 1; measures >= 0; measures--) {
        for (size_t i = 0; i < table->columns.count; i++) {
            const struct column *column = &table->columns.items[i];
            if (column_is_measure(column) == measures && is_shown(table, i))
                VEC_PUSH(&layout.columns, (struct shown_column){i, 0, column});
        }
    }
    measure_columns(&layout);
    if (terminal->width) {
        drop_spare_columns(&layout);
        narrow_columns(&layout);
    }
    VEC_EACH(shown, &layout.columns)
        if (!terminal->width && shown->width > MOST_PADDING)
            shown->width = MOST_PADDING;
    return layout;
}

static void free_layout(struct layout *layout)
{
    indents_free(&layout->indents);
    VEC_FREE(&layout->columns);
}

/* `*owed` is the space due before the next text: it is never printed at the end of a line. */
static void print_field(const struct layout *layout, const struct shown_column *shown,
                        const char *text, enum colour colour, size_t *owed)
{
    size_t width = fit_width(text), padding = shown->width > width ? shown->width - width : 0;
    bool at_left = holds_words(shown->column);

    *owed += at_left ? 0 : padding;
    if (*text) {
        fprintf(layout->terminal->out, "%*s", (int)*owed, "");
        terminal_print(layout->terminal, colour, "%s", text);
        *owed = 0;
    }
    *owed += GAP + (at_left ? padding : 0);
}

static size_t room_for(const struct layout *layout, const struct shown_column *shown, size_t row)
{
    size_t start = start_of(layout, (size_t)(shown - layout->columns.items));

    return may_run_on(layout, shown, row) && layout->terminal->width > start + shown->width
               ? layout->terminal->width - start
               : shown->width;
}

static char *field_text(const struct layout *layout, const struct shown_column *shown, size_t row)
{
    char *text = cell_as_text(shown->column->type, table_cells(layout->table, row)[shown->index]);
    const char *indent = indent_of(layout, shown, row);

    if (layout->terminal->width && holds_words(shown->column)) {
        size_t room = room_for(layout, shown, row), used = strlen(indent);
        fit_cut_name(text, room > used + LEAST_WIDTH ? room - used : LEAST_WIDTH);
    }
    if (!*indent)
        return text;
    char *indented = alloc_format("%s%s", indent, text);
    free(text);
    return indented;
}

static enum colour field_colour(const struct layout *layout, const struct shown_column *shown,
                                size_t row)
{
    union cell cell = table_cells(layout->table, row)[shown->index];
    enum row_style style = layout->table->rows.items[row].style;

    if (style == ROW_FAINT || (column_is_measure(shown->column) && cell.whole == 0))
        return COLOUR_FAINT;
    if (shown == layout->columns.items && shown->column->type == COLUMN_PERCENT)
        return colour_of_percent(cell.real);
    if (style == ROW_STRONG)
        return COLOUR_STRONG;
    return shown->column->type == COLUMN_PATH ? COLOUR_FAINT : COLOUR_NONE;
}

static void print_prose(const struct terminal *terminal, const struct table *table)
{
    size_t text = table_find_column(table, "text");

    for (size_t row = 0; row < table->rows.count; row++)
        terminal_field(terminal, table->columns.items[text].title, COLOUR_WARM,
                       table_cells(table, row)[text].text);
}

static void print_columns(const struct terminal *terminal, const struct table *table)
{
    struct layout layout = plan_layout(terminal, table);
    size_t owed = 0;

    VEC_EACH(shown, &layout.columns)
        print_field(&layout, shown, shown->column->title, COLOUR_STRONG, &owed);
    fputc('\n', terminal->out);
    for (size_t row = 0; row < table->rows.count; row++) {
        owed = 0;
        VEC_EACH(shown, &layout.columns) {
            char *text = field_text(&layout, shown, row);
            print_field(&layout, shown, text, field_colour(&layout, shown, row), &owed);
            free(text);
        }
        fputc('\n', terminal->out);
    }
    free_layout(&layout);
}

void render_text(const struct terminal *terminal, const struct table *table)
{
    if (table->is_prose)
        print_prose(terminal, table);
    else
        print_columns(terminal, table);
}

void render_text_sources(const struct terminal *terminal, const struct table *table)
{
    struct layout layout = plan_layout(terminal, table);
    char *sentence = NULL;

    for (enum source source = 0; source < SOURCE_COUNT; source++) {
        size_t listed = 0;

        VEC_EACH(shown, &layout.columns) {
            const struct column *column = shown->column;
            if (column->source != source || source == SOURCE_MIXED || !column_is_measure(column))
                continue;
            if (listed++ == 0)
                words_append(&sentence, "%s%s (", sentence ? "; " : "", source_name(source));
            words_append(&sentence, "%s%s", listed > 1 ? ", " : "", column->title);
        }
        if (listed)
            words_append(&sentence, ")");
    }
    if (sentence)
        terminal_field(terminal, "Sources", COLOUR_FAINT, sentence);
    free(sentence);
    free_layout(&layout);
}
