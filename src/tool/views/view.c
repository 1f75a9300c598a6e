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

void view_build(const char *name, const struct view_request *request, struct table *table)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (strcmp(views[i].name, name) == 0) {
            table->view = views[i].name;
            views[i].build(request, table);
        }
    }
}
