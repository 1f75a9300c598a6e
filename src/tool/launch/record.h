/* Runs a program under the sampler and saves its result: the core of every command that does. */
#ifndef SONDE_LAUNCH_RECORD_H
#define SONDE_LAUNCH_RECORD_H

#include "tool/launch/save.h"

#include <stdint.h>

enum { RECORD_DEFAULT_HZ = 500, RECORD_MOST_HZ = 20000 };
#define RECORD_DEFAULT_STREAM_CAP (4ULL << 30)

/* All but `command` may be left zero. */
struct record_options {
    char *const *command;      /* ends with NULL */
    const char *output;        /* NULL for a fresh PROGRAM.sonde or PROGRAM.N.sonde */
    const char *const *events; /* comma lists, ending with NULL */
    uint32_t hz;
    uint64_t stream_cap; /* most raw bytes for one process image */
    bool timer_only;
    bool is_only_run;     /* and sonde prints nothing on stdout, so only the program needs that */
    bool traces;          /* keeps single events, for a timeline */
    bool records_heap;    /* counts allocations; not with `counts_exactly` */
    bool counts_exactly;  /* runs it translated, as `sonde count` does */
    bool keeps_arguments; /* all those of the children, not only the names of files */
    struct raw_window sample_window, range_window;
    struct save_options save;
};

struct recording {
    int wait_status;  /* the program's; signals_end_like() ends sonde the same way */
    bool interrupted; /* a signal asked the job to end, so a series of runs should stop */
    struct destination result;
    struct profile profile;
};

/* Returns 0 once the result is saved, however the program ended. Otherwise returns the status to
 * exit with (125, 126 or 127) and sets `error`. Either way `recording` is to be freed.
 * As one rank of several, sonde saves a part of the job's result, and `profile` is that part. */
int record_run(const struct record_options *options, struct recording *recording,
               struct error *error);
void recording_free(struct recording *recording);

/* Fills closed standard descriptors, or a file of sonde's would become its stderr. The program
 * still finds them closed. For a caller that opens files before record_run. */
void record_plug_standard_descriptors(void);

#endif
