/* Whether the library is initialized. */
#ifndef SONDE_COMPAT_PAPI_LIBRARY_H
#define SONDE_COMPAT_PAPI_LIBRARY_H

/* Adds a PAPI_*_INITED bit to what PAPI_is_initialized returns, until PAPI_shutdown. */
void papi_mark_initialized(int level);

#endif
