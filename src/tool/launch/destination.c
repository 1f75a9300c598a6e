#include "tool/launch/destination.h"

#include "common/base/alloc.h"
#include "tool/result/result.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Takes a name with an empty file, so that runs which end together get different ones. */
static int claim_name(struct destination *destination, struct error *error)
{
    for (;;) {
        char *name = first_free_name(destination->path);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

        if (file >= 0) {
            close(file);
            free(destination->path);
            destination->path = name;
            return 0;
        }
        int cause = errno;
        error_set(error, "cannot write '%s': %s", name, strerror(cause));
        free(name);
        if (cause != EEXIST)
            return -1;
    }
}

int destination_save(struct destination *destination, const struct profile *profile,
                     struct error *error)
{
    if (destination->is_fresh && claim_name(destination, error))
        return -1;
    int status = result_save(profile, destination->path, error);
    if (status && destination->is_fresh)
        unlink(destination->path);
    return status;
}
