/* Config files of `NAME = value` lines. */
#ifndef SONDE_ROCPROF_CONFIG_H
#define SONDE_ROCPROF_CONFIG_H

#include "tool/rocprof/settings.h"

/* Reads those that CONFIG_FILE lists, in order, or else ~/.rocprof-sys.cfg if it exists. */
int config_read(struct settings *settings, struct error *error);

#endif
