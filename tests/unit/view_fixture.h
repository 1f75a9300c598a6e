/* Builds views and reads their cells by key. */
#ifndef SONDE_TESTS_VIEW_FIXTURE_H
#define SONDE_TESTS_VIEW_FIXTURE_H

#include "common/base/alloc.h"
#include "random_profile.h"
#include "tool/views/view.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <string.h>

static inline struct selection select_samples(const struct profile *profile, struct filter filter)
{
    struct selection selection;
    struct error error;

    if (selection_make(profile, &filter, &selection, &error) < 0)
        fail_msg("%s", error.message);
    return selection;
}

static inline struct table build_view(const char *name, struct view_request request, size_t limit)
{
    struct table table = {0};

    view_build(name, &request, &table);
    table_arrange(&table, limit);
    return table;
}

static inline union cell cell_at(const struct table *table, size_t row, const char *key)
{
    size_t column = table_find_column(table, key);

    assert_int_not_equal(column, NONE);
    assert_true(row < table->rows.count);
    return table_cells(table, row)[column];
}

#endif
