/* The lock of the library's tables: sets, event codes and threads. Call neither the core nor the
 * program while holding it. */
#ifndef SONDE_COMPAT_PAPI_LOCKS_H
#define SONDE_COMPAT_PAPI_LOCKS_H

void papi_tables_lock(void);
void papi_tables_unlock(void);

#endif
