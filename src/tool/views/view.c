#include "tool/views/view.h"

#include "common/base/alloc.h"

#include <string.h>

static const struct {
    const char *name;
    void (*build)(const struct view_request *request, struct table *table);
} views[] = {
#define VIEW(name, help) {#name, view_##name},
#include "tool/views/views.def"
#undef VIEW
};

static bool is_time(const struct column *column)
{
    return column->type == COLUMN_SECONDS || column->type == COLUMN_DURATION ||
           (column->type == COLUMN_PERCENT &&
            (column->source == SOURCE_SAMPLED || column->source == SOURCE_ESTIMATE));
}

void view_label_times(const struct profile *profile, struct table *table)
{
    if (profile_is_perturbed(profile))
        VEC_EACH(column, &table->columns)
            if (is_time(column))
                column->source = SOURCE_PERTURBED;
}

void view_build(const char *name, const struct view_request *request, struct table *table)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (strcmp(views[i].name, name) == 0) {
            table->view = views[i].name;
            views[i].build(request, table);
        }
    }
    view_label_times(request->selection->profile, table);
}
