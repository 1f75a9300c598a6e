/* The command's own signal state: held while it records, and as inherited for the program. */
#ifndef SONDE_LAUNCH_SIGNALS_H
#define SONDE_LAUNCH_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Blocks every signal that could end or stop sonde. From here on, for good, a closed pipe or a
 * file-size limit is a failed write and not a signal. */
void signals_hold(void);
const sigset_t *signals_held(void);

/* Takes the signal if it is pending. */
bool signals_take(int number);
bool signal_asks_to_end(int number);

/* Ends the hold and drops what is pending. Returns whether any of that asked sonde to end. */
bool signals_release(void);

/* Puts back the mask and the dispositions that sonde started with. Safe in a vfork child. */
void signals_restore_inherited(void);

/* Suffers the signal's default action, without a core file. Returns if that does not end sonde. */
void signals_suffer(int number);

/* Ends sonde by the signal that ended a program, or returns the status to exit with. */
int signals_end_like(int wait_status);

#endif
