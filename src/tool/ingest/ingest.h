/* Turns a run's raw data into a profile. */
#ifndef SONDE_INGEST_INGEST_H
#define SONDE_INGEST_INGEST_H

#include "common/stream/run.h"
#include "tool/ingest/symbols/kept_file.h"
#include "tool/result/profile.h"

struct ingest_options {
    bool store_source;
    bool use_debuginfod;
    const struct kept_files *held_files, *copied_files; /* or NULL */
    /* Called often, if not NULL. `stage` is a phrase such as "reading samples". */
    void (*progress)(void *context, const char *stage, double share_done);
    void *context;
};

/* Fills an empty profile. `run` is the start of the run file `file`; its text ends with a NUL.
 * Damaged or cut-off streams give all that can be read, with notes. Processes may still be writing.
 */
void ingest_run(int file, const struct raw_run *run, const struct ingest_options *options,
                struct profile *profile);

#endif
