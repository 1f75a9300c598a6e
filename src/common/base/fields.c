#include "common/base/fields.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fields_read(const char *path, void (*visit)(const char *key, const char *value, void *context),
                 void *context)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t size = 0;

    if (!file)
        return false;
    while (getline(&line, &size, file) > 1) {
        char *value = line, *key = strsep(&value, ":");

        if (!value)
            continue;
        key[strcspn(key, "\t")] = '\0';
        value[strcspn(value, "\n")] = '\0';
        visit(key, value + strspn(value, " \t"), context);
    }
    free(line);
    fclose(file);
    return true;
}
