#include "tool/render/indents.h"

#include "common/base/alloc.h"

#include <string.h>

enum { WIDEST_STEM = 22 };

struct family {
    uint32_t children, last_child;
    const char *stem; /* what stands before the children's own marks */
};

/* How a row's indent, and its children's stem, go on from its parent's stem. */
struct marks {
    const char *own, *onward;
};

static struct marks marks_of(const struct table *table, const struct family *parent, uint32_t row)
{
    if (!table->has_guides)
        return (struct marks){"  ", "  "};
    if (parent->children == 1)
        return (struct marks){" ", " "};
    return parent->last_child == row ? (struct marks){"`-", "  "} : (struct marks){"|-", "| "};
}

struct indents indents_make(const struct table *table)
{
    const struct row *rows = table->rows.items;
    struct indents indents = {0};

    if (!table->is_tree)
        return indents;
    struct family *families = alloc_array(table->rows.count, sizeof *families);
    indents.by_row = alloc_array(table->rows.count, sizeof *indents.by_row);
    for (uint32_t row = 0; row < table->rows.count; row++) {
        indents.by_row[row] = families[row].stem = "";
        if (rows[row].parent != NONE) {
            families[rows[row].parent].children++;
            families[rows[row].parent].last_child = row;
        }
    }
    for (uint32_t row = 0; row < table->rows.count; row++) {
        if (rows[row].parent == NONE)
            continue;
        const struct family *parent = &families[rows[row].parent];
        struct marks marks = marks_of(table, parent, row);
        const char *stem = arena_format(&indents.text, "%s%s", parent->stem, marks.onward);

        indents.by_row[row] = arena_format(&indents.text, "%s%s", parent->stem, marks.own);
        families[row].stem = strlen(stem) > WIDEST_STEM
                                 ? arena_format(&indents.text, "[%u] ", rows[row].depth + 1)
                                 : stem;
    }
    free(families);
    return indents;
}

void indents_free(struct indents *indents)
{
    free(indents->by_row);
    arena_free(&indents->text);
    indents->by_row = NULL;
}
