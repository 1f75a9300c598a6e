/* Small processes that serve sonde during a run, and end with it. */
#ifndef SONDE_LAUNCH_SIDEKICK_H
#define SONDE_LAUNCH_SIDEKICK_H

#include <sys/types.h>

/* As fork. The child has no descriptor but `kept` (-1 for none), which becomes its descriptor 0.
 * It goes by `name` alone, so a signal sent by sonde's name or command line misses it. */
pid_t sidekick_fork(const char *name, int kept);

/* Starts the program `name` of lib/sonde, with sonde's signal mask and `kept` as its descriptor 0.
 * A signal sent by sonde's executable misses it too. Returns its id, or -1. */
pid_t sidekick_spawn(const char *name, int kept);

/* Kills and reaps it; does nothing if `pid` is not positive. */
void sidekick_end(pid_t pid);

#endif
