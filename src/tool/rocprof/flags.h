/* The command line of rocprof-sys-run and rocprof-sys-sample. */
#ifndef SONDE_ROCPROF_FLAGS_H
#define SONDE_ROCPROF_FLAGS_H

#include "tool/rocprof/settings.h"

struct command_line {
    char **program; /* the words after the flags */
    bool wants_help, wants_version;
};

/* `words` ends with NULL. */
int flags_read(char **words, struct settings *settings, struct command_line *line,
               struct error *error);

#endif
