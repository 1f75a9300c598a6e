/* Runs the two commands of a comparison, with no input and their output hidden. */
#ifndef SONDE_DIFF_RUNNER_H
#define SONDE_DIFF_RUNNER_H

#include "tool/diff/changes.h"
#include "tool/result/secrets.h"

struct runner {
    const char *lines[SIDES];
    struct secrets *secrets;  /* to be masked in what a failure tells */
    VEC(char *) words[SIDES]; /* each ends with NULL */
    struct arena text;
    int null, errors; /* the commands' input and output, and their stderr */
    int originals[3];
    bool is_interrupted;
};

struct timing {
    uint64_t wall_ns, cpu_ns;
    uint64_t unqueued_ns; /* wall time, less the first thread's waits for a CPU */
    bool is_one_thread;   /* that thread did the work, and its waits are known */
};

/* Signals are held from here to runner_close, which must follow even a failure. */
int runner_open(struct runner *runner, const char *const lines[SIDES], struct secrets *secrets,
                struct error *error);
void runner_close(struct runner *runner);

/* Each fails if the command does, or if sonde is asked to end. */
int runner_time(struct runner *runner, enum side side, struct timing *timing, struct error *error);
/* Fills the empty profile, which is to be freed either way. */
int runner_record(struct runner *runner, enum side side, bool counts_exactly,
                  struct profile *profile, struct error *error);

#endif
