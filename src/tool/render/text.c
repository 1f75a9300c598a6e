/* A table as aligned text: the measures, then the labels. */
#include "common/base/alloc.h"
#include "tool/render/fit.h"
#include "tool/render/number.h"
#include "tool/render/plain.h"
#include "tool/render/render.h"
#include "tool/render/words.h"

#include <string.h>

enum {
    GAP = 2,
    INDENT = 1,        /* columns for a level of a tree */
    MOST_LEVELS = 24,  /* deeper rows start again from the left, behind their depth */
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

    for (size_t row = 0; column->title && row < table->rows.count; row++) {
        union cell cell = table_cells(table, row)[index];
        if (!cell_is_absent(cell) && (cell.whole || !column->optional))
            return true;
    }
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

struct indent {
    char text[INDENT * MOST_LEVELS + 16];
};

static struct indent indent_of(const struct table *table, size_t row, size_t column)
{
    uint32_t depth = table->rows.items[row].depth, level = depth % MOST_LEVELS;
    struct indent indent = {""};

    if (!table->is_tree || column != table->tree_column)
        return indent;
    int used = depth == level ? 0 : snprintf(indent.text, 16, "+%u ", depth - level);
    memset(indent.text + used, ' ', (size_t)level * INDENT);
    return indent;
}

static size_t natural_width(const struct table *table, size_t index)
{
    const struct column *column = &table->columns.items[index];
    size_t widest = strlen(column->title);

    for (size_t row = 0; row < table->rows.count; row++) {
        char *text = cell_as_text(column->type, table_cells(table, row)[index]);
        size_t width = strlen(indent_of(table, row, index).text) + fit_width(text);

        widest = width > widest ? width : widest;
        free(text);
    }
    return widest;
}

/* Takes from the widest labels until the line fits, but leaves the first twice the others' room. */
static void narrow_columns(struct layout *layout)
{
    size_t line = 0;

    VEC_EACH(shown, &layout->columns)
        line += shown->width + (shown == layout->columns.items ? 0 : GAP);
    for (; line > layout->terminal->width; line--) {
        struct shown_column *widest = NULL;
        size_t most = 0, weight = 1;

        VEC_EACH(shown, &layout->columns) {
            if (!holds_words(shown->column))
                continue;
            if (shown->width > LEAST_WIDTH && shown->width * weight > most) {
                widest = shown;
                most = shown->width * weight;
            }
            weight = 2;
        }
        if (!widest)
            return;
        widest->width--;
    }
}

static void plan_columns(struct layout *layout)
{
    const struct table *table = layout->table;

    for (int measures = 1; measures >= 0; measures--) {
        for (size_t i = 0; i < table->columns.count; i++) {
            const struct column *column = &table->columns.items[i];
            if (column_is_measure(column) == measures && is_shown(table, i))
                VEC_PUSH(&layout->columns,
                         (struct shown_column){i, natural_width(table, i), column});
        }
    }
    if (layout->terminal->width) {
        narrow_columns(layout);
        return;
    }
    VEC_EACH(shown, &layout->columns)
        if (shown->width > MOST_PADDING)
            shown->width = MOST_PADDING;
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

static char *field_text(const struct layout *layout, const struct shown_column *shown, size_t row)
{
    enum column_type type = shown->column->type;
    char *text = cell_as_text(type, table_cells(layout->table, row)[shown->index]);
    struct indent indent = indent_of(layout->table, row, shown->index);
    size_t used = strlen(indent.text);

    if (layout->terminal->width && holds_words(shown->column)) {
        size_t room = shown->width > used + LEAST_WIDTH ? shown->width - used : LEAST_WIDTH;
        (type == COLUMN_PATH ? fit_cut_start : fit_cut_name)(text, room);
    }
    if (!used)
        return text;
    char *indented = alloc_format("%s%s", indent.text, text);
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

void render_text(const struct terminal *terminal, const struct table *table)
{
    struct layout layout = {.terminal = terminal, .table = table};
    size_t owed = 0;

    plan_columns(&layout);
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
    VEC_FREE(&layout.columns);
}

void render_text_sources(const struct terminal *terminal, const struct table *table)
{
    char *sentence = NULL;

    for (enum source source = 0; source < SOURCE_COUNT; source++) {
        size_t listed = 0;

        for (size_t i = 0; i < table->columns.count; i++) {
            const struct column *column = &table->columns.items[i];
            if (column->source != source || !column_is_measure(column) || !is_shown(table, i))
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
}
