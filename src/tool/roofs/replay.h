/* Gives two runs of a command the same standard input, and hides the second one's output. */
#ifndef SONDE_ROOFS_REPLAY_H
#define SONDE_ROOFS_REPLAY_H

#include "common/base/error.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

struct replay {
    int originals[3]; /* sonde's own standard descriptors */
    off_t start;      /* where an input file stood; negative for any other input */
    /* If the input is a pipe, a thread feeds it to the first run and keeps what that run reads. */
    int kept; /* else -1 */
    int feed[2], stop;
    int failure; /* an errno, if not all could be kept */
    pthread_t feeder;
};

/* Around the first run. After a success of the first, `replay` is to be freed. */
int replay_begin_first(struct replay *replay, struct error *error);
void replay_end_first(struct replay *replay);

/* Around the second. A terminal or a socket cannot be read twice, so it gets no input from one. */
int replay_begin_second(struct replay *replay, struct error *error);
void replay_end_second(struct replay *replay);

void replay_free(struct replay *replay);

#endif
