/* From a raw folder to a result file: the second half of recording, and all of recovering. */
#ifndef SONDE_LAUNCH_SAVE_H
#define SONDE_LAUNCH_SAVE_H

#include "tool/ingest/symbols/kept_file.h"
#include "tool/launch/destination.h"
#include "tool/launch/raw_folder.h"

struct save_options {
    bool omit_source;
    bool use_debuginfod;
    bool in_memory;                      /* only fill the profile, and write no file */
    bool quiet;                          /* no progress and no first screen */
    const struct kept_files *held_files; /* or NULL */
};

/* Fills the empty `profile`, saves it and prints the first screen on stderr. The folder is left
 * as it is, and a failure says how to recover it. Call with signals held: none but a deliberate
 * Ctrl-C, which ends sonde, disturbs the work. */
int save_folder(const struct raw_folder *folder, const struct save_options *options,
                struct destination *destination, struct profile *profile, struct error *error);

#endif
