/* The memory of threads' blocks. Lock-free, so that a fork can never find it locked. */
#ifndef SONDE_CORE_THREAD_POOL_H
#define SONDE_CORE_THREAD_POOL_H

#include "runtime/core/thread.h"

/* Enters a block in this image's list, with empty tracks. */
void thread_pool_enrol(struct thread *thread);

/* Zeroes the part of a block that belongs to one thread, and gives it a new number. */
void thread_pool_renew(struct thread *thread);

#endif
