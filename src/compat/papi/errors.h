/* PAPI's error codes. */
#ifndef SONDE_COMPAT_PAPI_ERRORS_H
#define SONDE_COMPAT_PAPI_ERRORS_H

#include <papi.h>

/* Every call fails through this: it keeps `error` for PAPI_perror, and reports it as
 * PAPI_set_debug asks. Returns `error`. */
__attribute__((cold)) int papi_fail(int error);

/* The same, with a cause for PAPI_perror and the report. */
__attribute__((cold)) int papi_fail_because(int error, const char *cause);

PAPI_debug_option_t papi_debug_option(void);
int papi_set_debug_option(PAPI_debug_option_t option);

#endif
