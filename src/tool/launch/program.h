/* Finds and starts the user's program as a shell would. */
#ifndef SONDE_LAUNCH_PROGRAM_H
#define SONDE_LAUNCH_PROGRAM_H

#include "common/base/error.h"
#include "common/base/executable.h"

#include <limits.h>
#include <sys/types.h>

struct program {
    char *const *arguments;
    char path[PATH_MAX];
    enum executable_kind kind;
    pid_t pid;
    pid_t *pid_note; /* if set, gets the id before the program runs, even if sonde dies then */
};

/* Each returns 0, or with `error` set the status to exit with: 127 if there is no such program,
 * 126 if it cannot be run, 125 if no process could be made. */
int program_find(struct program *program, char *const *arguments, struct error *error);
/* Call with signals held. The program inherits all that sonde did, and nothing of sonde's. */
int program_start(struct program *program, char *const *environment, struct error *error);

#endif
