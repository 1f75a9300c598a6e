#ifndef SONDE_PRELOAD_EXEC_H
#define SONDE_PRELOAD_EXEC_H

/* Looks up libc's exec calls in the parent, since each child would pay for that in page faults. */
void exec_prepare_fork(void);

#endif
