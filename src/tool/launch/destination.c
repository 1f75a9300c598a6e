#include "tool/launch/destination.h"

#include "common/base/alloc.h"
#include "tool/result/result.h"
#include "tool/result/target.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SUFFIX ".sonde"

enum { LONGEST_STEM = 200 };

struct destination destination_for(const char *path, const char *program)
{
    if (path)
        return (struct destination){alloc_string(path), false};

    /* A leading dot would hide the file, and a dash make it an option. */
    const char *stem = basename(program);
    stem += strspn(stem, ".-");
    return (struct destination){alloc_format("%.*s" SUFFIX, LONGEST_STEM, *stem ? stem : "run"),
                                true};
}

static char *first_free_name(const char *path)
{
    size_t stem = strlen(path), suffix = strlen(SUFFIX);
    char *name = alloc_string(path);
    struct stat status;

    if (stem > suffix && strcmp(path + stem - suffix, SUFFIX) == 0)
        stem -= suffix;
    for (unsigned number = 2; lstat(name, &status) == 0; number++) {
        free(name);
        name = alloc_format("%.*s.%u" SUFFIX, (int)stem, path, number);
    }
    return name;
}

int destination_check(const struct destination *destination, struct error *error)
{
    char *path = destination->is_fresh ? first_free_name(destination->path)
                                       : alloc_string(destination->path);
    int status = result_check_target(path, error);

    free(path);
    return status;
}

/* Runs that end together get different names, since only one can take each. */
int destination_save(struct destination *destination, const struct profile *profile,
                     struct error *error)
{
    if (!destination->is_fresh)
        return result_save(profile, destination->path, error);
    for (;;) {
        char *name = first_free_name(destination->path);
        int status = result_save_new(profile, name, error);

        if (status != TARGET_TAKEN) {
            free(destination->path);
            destination->path = name;
            return status;
        }
        free(name);
    }
}
