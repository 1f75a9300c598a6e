/* This machine's limits: its peak FLOP rates and the bandwidth of each level of its memory. */
#ifndef SONDE_ROOFS_ROOFS_H
#define SONDE_ROOFS_ROOFS_H

#include "common/base/error.h"
#include "tool/result/profile.h"

#define NOTE_BUSY_MACHINE "busy_machine"

struct roofs_options {
    bool measure_again; /* even if they are cached */
    bool quiet;         /* do not announce a measurement on stderr */
};

/* Gives a profile that has no roofs those of one thread and of all allowed CPUs, from the cache or
 * from about two seconds of measuring. If the machine was too busy, it also gets a note. */
int roofs_add(const struct roofs_options *options, struct profile *profile, struct error *error);

#endif
