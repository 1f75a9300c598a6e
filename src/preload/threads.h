#ifndef SONDE_PRELOAD_THREADS_H
#define SONDE_PRELOAD_THREADS_H

#include <pthread.h>

/* Has `create`, which is a pthread_create, start a thread that is recorded. */
int threads_create(__typeof__(pthread_create) *create, pthread_t *id,
                   const pthread_attr_t *attributes, void *(*routine)(void *), void *argument);

#endif
