/* Chooses what a stream keeps of its process's arguments, which may hold secrets. */
#ifndef SONDE_LIFECYCLE_ARGUMENTS_H
#define SONDE_LIFECYCLE_ARGUMENTS_H

#include "common/stream/run.h"

#include <stddef.h>

/* Fills `command`, which is zeroed, as command_record.h describes. Call it before the image
 * takes its number. */
void arguments_keep(const struct raw_run *run, char *const arguments[], char *command, size_t size);

#endif
