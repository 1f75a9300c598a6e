#include "tool/gprofng/state.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/views/lookup.h"

#include <stdarg.h>

void display_say(const struct display *display, const char *format, ...)
{
    char line[4096];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fflush(display->out);
    plain_write(stderr, line);
    fputc('\n', stderr);
}

void display_field(const struct display *display, const char *before, const char *text,
                   const char *after)
{
    fputs(before, display->out);
    plain_write(display->out, text);
    fputs(after, display->out);
}

bool **display_find_functions(struct display *display, const char *name)
{
    bool **found = (bool **)alloc_array(display->experiments.count, sizeof *found);
    bool is_known = false;

    for (size_t i = 0; i < display->experiments.count; i++) {
        found[i] = lookup_functions(&display->experiments.items[i].profile, name, &display->error);
        is_known |= found[i] != NULL;
    }
    if (is_known)
        return found;
    display_free_functions(display, found);
    return NULL;
}

void display_free_functions(const struct display *display, bool **found)
{
    for (size_t i = 0; i < display->experiments.count; i++)
        free(found[i]);
    free((void *)found);
}

uint64_t display_total(const struct display *display, enum quantity quantity)
{
    uint64_t total = 0;

    VEC_EACH(loaded, &display->experiments) {
        struct shares shares = loaded_shares(loaded, quantity);

        VEC_EACH(share, &shares.list)
            total += share->amount;
        VEC_FREE(&shares.list);
    }
    return total;
}
