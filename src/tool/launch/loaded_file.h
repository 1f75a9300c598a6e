/* Finds the file of an object that a process has loaded, even if it has no name any more. */
#ifndef SONDE_LAUNCH_LOADED_FILE_H
#define SONDE_LAUNCH_LOADED_FILE_H

#include "common/stream/kept_record.h"

/* A descriptor of an ELF file of just the build that is asked for, with its status; or -1. */
int loaded_file_open(const struct raw_request *request, struct stat *status);

#endif
