#include "tool/launch/installation.h"

#include "common/base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static int check_part(const char *lib, const char *name, struct error *error)
{
    char *path = alloc_format("%s/%s", lib, name);
    int status = 0;

    if (access(path, R_OK) != 0)
        status = error_set(error,
                           "cannot read %s: %s; sonde needs its bin and lib folders side by side, "
                           "so build or install it again",
                           path, strerror(errno));
    free(path);
    return status;
}

int installation_find(struct installation *installation, struct error *error)
{
    char *command = installation->command;

    if (!realpath("/proc/self/exe", command) && !realpath((char *)getauxval(AT_EXECFN), command))
        return error_set(error, "cannot find sonde's own path: %s", strerror(errno));

    const char *name = strrchr(command, '/');
    const char *bin = memrchr(command, '/', (size_t)(name - command));
    snprintf(installation->lib, sizeof installation->lib, "%.*s/lib",
             bin ? (int)(bin - command) : 0, command);
    if (check_part(installation->lib, PRELOAD_FILE, error))
        return -1;
    return check_part(installation->lib, RUNTIME_FILE, error);
}

int installation_check_counting(const struct installation *installation, struct error *error)
{
    if (check_part(installation->lib, COUNTING_PRELOAD_FILE, error))
        return -1;
    return check_part(installation->lib, TRANSLATOR_FILE, error);
}

int installation_check_heap(const struct installation *installation, struct error *error)
{
    return check_part(installation->lib, HEAP_PRELOAD_FILE, error);
}
