/* glibc installs its handler for cancellation in the first pthread_cancel. If a native thread did
 * so while another is translated, the handler would have no thunk, could not unwind, and would
 * skip that thread's destructors. */
#ifndef SONDE_EXACT_CANCELLATION_H
#define SONDE_EXACT_CANCELLATION_H

/* Has it installed now, if the process has threads and could have destructors. Call natively. */
void cancellation_prepare(void);

#endif
