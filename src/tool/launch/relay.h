/* Waits for the program, and sees that it gets each signal exactly once.
 *
 * A signal sent to the whole job has reached the program already; one sent to sonde alone has
 * not, and nothing in the signal tells them apart. So a witness process sits in the job with all
 * signals blocked, and sonde passes on only those that the witness did not get too. */
#ifndef SONDE_LAUNCH_RELAY_H
#define SONDE_LAUNCH_RELAY_H

#include "common/stream/run.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

struct relay {
    pid_t witness;
    int line;        /* to the witness; -1 if there is none */
    sigset_t early;  /* came before the program existed */
    int stop_asked;  /* the job-control signal by which sonde stops once the program has */
    bool is_stopped; /* the program is */
};

/* Call with signals held, just before the program starts. */
void relay_start(struct relay *relay);
/* Returns the program's wait status once it has ended. */
int relay_wait(struct relay *relay, pid_t program, struct rusage *usage, struct raw_io *io);
void relay_end(struct relay *relay);

#endif
