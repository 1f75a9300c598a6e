/* Jobs that ended before their parts were merged. */
#ifndef SONDE_LAUNCH_LEFTOVERS_H
#define SONDE_LAUNCH_LEFTOVERS_H

/* Makes the results of this user's unmerged jobs: of those that were to be saved as `path`, or
 * with NULL of all in the working folder. The raw data that killed ranks left on this host is
 * saved first. Says on stderr what it cannot do. */
void leftovers_settle(const char *path);

#endif
