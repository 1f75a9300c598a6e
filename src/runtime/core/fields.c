#include "runtime/core/fields.h"

#include "runtime/core/kernel_file.h"

#include <errno.h>
#include <string.h>

enum { TEXT_BYTES = 8192 };

bool fields_read(const char *path, void (*visit)(const char *key, const char *value, void *context),
                 void *context)
{
    char text[TEXT_BYTES];
    long length = kernel_file_text(path, text, sizeof text);

    if (length < 0) {
        errno = (int)-length;
        return false;
    }
    for (char *key = text, *end; (end = strchr(key, '\n')) && end > key; key = end + 1) {
        *end = '\0';
        char *value = strchr(key, ':');

        if (!value)
            continue;
        key[strcspn(key, "\t:")] = '\0';
        visit(key, value + 1 + strspn(value + 1, " \t"), context);
    }
    return true;
}
