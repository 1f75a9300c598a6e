/* Starts and ends every part of the runtime for a thread. */
#ifndef SONDE_LIFECYCLE_THREAD_H
#define SONDE_LIFECYCLE_THREAD_H

#include "runtime/core/thread.h"

#include <pthread.h>

void threads_init(void);
/* Takes the same key in another libc, whose keys have the same slots in each thread. */
void threads_share_exit_key(int (*create)(pthread_key_t *, void (*)(void *)),
                            int (*delete)(pthread_key_t)) EXPORTED(threads_share_exit_key);

/* Records the caller, until it ends. */
void thread_begin(struct thread *thread) EXPORTED(thread_begin);
/* Only a bare thread has to call this. */
void thread_end(struct thread *thread) EXPORTED(thread_end);

/* Brings the accounts of all threads up to date. */
void threads_settle(void);
/* Stops the triggers of all threads, and gives the caller back its alternate stack. */
void threads_abandon(void);
void thread_follow_fork(void);

#endif
