/* A thread of the launcher that keeps the files that the processes load, so that their names
 * outlive a rebuild; see common/stream/kept_record.h. It also grows the run file. */
#ifndef SONDE_LAUNCH_KEEPER_H
#define SONDE_LAUNCH_KEEPER_H

#include "tool/launch/shelf.h"

#include <pthread.h>

struct keeper {
    struct shelf shelf;
    pthread_t thread;
    bool is_running;
    _Atomic bool must_stop;
};

/* Before the program starts: from now on its requests are taken. */
void keeper_prepare(struct raw_run *run);

/* Once it has started, since a second thread would change the signals that it inherits. */
void keeper_start(struct keeper *keeper, const struct raw_folder *folder, const char *program,
                  bool keeps_sources);

/* Adds the files that are held open to `held`. The copies are in the raw folder. */
void keeper_stop(struct keeper *keeper, struct kept_files *held);

#endif
