/* The command's own signal state: held while it records, and as inherited for the program. */
#ifndef SONDE_LAUNCH_SIGNALS_H
#define SONDE_LAUNCH_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Blocks every signal that could end or stop sonde. From here on, for good, a closed pipe or a
 * file-size limit is a failed write and not a signal. */
void signals_hold(void);

/* Waits for any held signal and takes it; false if the wait was interrupted. */
bool signals_await(siginfo_t *signal);
/* Takes this one, if it is pending or comes in time. */
bool signals_take(int number, int patience_ms);

/* SIGINT, SIGTERM and their like, unless sonde was started with them ignored, as by nohup. */
bool signal_asks_to_end(int number);

/* Whether such a signal has come in this hold; all that are pending are dropped. */
bool signals_asked_to_end(void);

/* Ends the hold and drops what is pending. Returns whether a signal in it asked sonde to end. */
bool signals_release(void);

/* Puts back the mask and the dispositions that sonde started with. Safe in a vfork child. */
void signals_restore_inherited(void);

/* Suffers the signal's default action, without a core file. Returns if that does not end sonde. */
void signals_suffer(int number);

/* Ends sonde by the signal that ended a program, or returns the status to exit with. */
int signals_end_like(int wait_status);

#endif
