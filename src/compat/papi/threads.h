/* The threads that the library knows. */
#ifndef SONDE_COMPAT_PAPI_THREADS_H
#define SONDE_COMPAT_PAPI_THREADS_H

/* Registers the calling thread, unless it is. */
int papi_thread_enter(void);

void papi_threads_forget(void);

#endif
