/* Where a result is to go. */
#ifndef SONDE_LAUNCH_DESTINATION_H
#define SONDE_LAUNCH_DESTINATION_H

#include "common/base/error.h"
#include "tool/result/profile.h"

#include <stdbool.h>

struct destination {
    char *path; /* the destination's own */
    /* Never replace a file: if NAME.sonde is taken, use NAME.2.sonde, NAME.3.sonde and so on. */
    bool is_fresh;
};

/* The path itself, or with NULL a fresh PROGRAM.sonde in the working folder. */
struct destination destination_for(const char *path, const char *program);

int destination_check(const struct destination *destination, struct error *error);

/* Afterwards `path` is the name that was used. */
int destination_save(struct destination *destination, const struct profile *profile,
                     struct error *error);

#endif
