/* Stretches of a run that are left out: pauses that the program asks for, and what lies outside
 * the run's windows. CPU time in them is still accounted for, without its stacks. */
#ifndef SONDE_CORE_PAUSE_H
#define SONDE_CORE_PAUSE_H

#include "runtime/core/thread.h"

/* Pauses or resumes the thread `tid` of this process, or for 0 all, those to come as well. The
 * latest call that covers a thread holds. False if the process is recorded and has no such thread.
 */
bool pause_set(int tid, bool is_paused) EXPORTED(pause_set);

/* Safe in a signal handler. */
bool pause_hides_sample(const struct thread *thread, uint64_t now_ns);
/* Whether a range or mark that the caller begins now is to be left out. */
bool pause_hides_range(void) EXPORTED(pause_hides_range);

#endif
