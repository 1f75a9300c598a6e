#include "compat/gptl/output.h"

#include "common/base/c_locale.h"
#include "compat/gptl/messages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The whole text, for the caller to free; or NULL. */
static char *compose(gptl_printer *print, void *context)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return NULL;
    locale_t before = c_locale_enter();
    bool is_whole = print(out, context) && !ferror(out);
    c_locale_leave(before);
    if (fclose(out) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}

static bool save(const char *call, const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    bool is_written = file && fputs(text, file) >= 0;

    if (file && fclose(file) == 0 && is_written)
        return true;
    gptl_warn(call, "cannot write %s (%s), so the report goes to stderr", path, strerror(errno));
    return false;
}

void gptl_print_version(FILE *out)
{
    fputs("GPTL version info: sonde " SONDE_VERSION ", with the interface of GPTL 8.1.1\n", out);
}

int gptl_output(const char *call, const char *path, gptl_printer *print, void *context)
{
    int saved_errno = errno;
    char *text = compose(print, context);
    int result = text ? 0 : gptl_error(call, "there is no memory for the report");

    if (text && (strcmp(path, "stderr") == 0 || !save(call, path, text)))
        fputs(text, stderr);
    free(text);
    errno = saved_errno;
    return result;
}
