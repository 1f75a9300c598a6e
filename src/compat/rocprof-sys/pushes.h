/* Each thread's stack of pushed regions. One that is pushed during a pause holds its place and is
 * not timed, so pushes and pops match across pauses. */
#ifndef SONDE_ROCPROF_SYS_PUSHES_H
#define SONDE_ROCPROF_SYS_PUSHES_H

/* Each returns the region's level, from 0, or -1. */
int pushes_push(const char *name);
/* The innermost of this name, or of any for NULL. */
int pushes_pop(const char *name);

void mark_unless_paused(const char *name);

#endif
