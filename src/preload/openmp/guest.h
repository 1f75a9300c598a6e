/* An OpenMP library takes one tool. The program's own runs as sonde's guest. */
#ifndef SONDE_PRELOAD_OPENMP_GUEST_H
#define SONDE_PRELOAD_OPENMP_GUEST_H

#include "preload/openmp/ompt_abi.h"

/* What the guest has registered, by event. Sonde's callbacks pass their events on. */
extern ompt_function *guest_callbacks[OMPT_EVENTS];

/* The tool that the library would have found without sonde, or NULL. */
struct ompt_tool *guest_find(unsigned version, const char *library);

/* `own` holds sonde's callbacks by event, which stay registered whatever the guest does. */
void guest_initialize(struct ompt_tool *tool, ompt_function *const own[OMPT_EVENTS],
                      ompt_lookup *lookup, int device);
void guest_finalize(void);

/* A tool in the executable comes before any preload. This gives its calls to `start`, for the
 * libraries that are loaded by now. */
void guest_displace(ompt_start *start);

#endif
