#include "compat/papi/errors.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const texts[PAPI_NUM_ERRORS] = {
    [PAPI_OK] = "No error",
    [-PAPI_EINVAL] = "Invalid argument",
    [-PAPI_ENOMEM] = "Out of memory",
    [-PAPI_ESYS] = "A system call failed",
    [-PAPI_ECMP] = "The component cannot do this",
    [-PAPI_ECLOST] = "The counters were lost",
    [-PAPI_EBUG] = "Internal error",
    [-PAPI_ENOEVNT] = "No such event counts here",
    [-PAPI_ECNFLCT] = "The event conflicts with what the set holds",
    [-PAPI_ENOTRUN] = "The event set is not running",
    [-PAPI_EISRUN] = "An event set is running",
    [-PAPI_ENOEVST] = "No such event set",
    [-PAPI_ENOTPRESET] = "No such preset",
    [-PAPI_ENOCNTR] = "The processor has no counters",
    [-PAPI_EMISC] = "The call does not fit the present state",
    [-PAPI_EPERM] = "Permission denied",
    [-PAPI_ENOINIT] = "PAPI_library_init has not been called",
    [-PAPI_ENOCMP] = "No such component, or the event set has none yet",
    [-PAPI_ENOSUPP] = "Not supported",
    [-PAPI_ENOIMPL] = "Not implemented",
    [-PAPI_EBUF] = "The buffer is too small",
    [-PAPI_EINVAL_DOM] = "The event cannot count in this domain",
    [-PAPI_EATTR] = "An attribute of the event is wrong or missing",
    [-PAPI_ECOUNT] = "Too many events",
    [-PAPI_ECOMBO] = "These features do not go together",
    [-PAPI_ECMP_DISABLED] = "The component is disabled",
    [-PAPI_EDELAY_INIT] = "The component starts at its first use",
    [-PAPI_EMULPASS] = "The event needs more than one run",
};

static int report(int error);

static PAPI_debug_option_t debug = {PAPI_QUIET, report};
static _Thread_local int last_error;
static _Thread_local char last_cause[PAPI_2MAX_STR_LEN];

static int report(int error)
{
    PAPI_perror("PAPI Error");
    if (debug.level == PAPI_VERB_ESTOP)
        exit(-error);
    return error;
}

int papi_fail_because(int error, const char *cause)
{
    int saved_errno = errno;

    last_error = error;
    *(char *)mempcpy(last_cause, cause, strnlen(cause, sizeof last_cause - 1)) = '\0';
    if (debug.level != PAPI_QUIET && debug.handler)
        debug.handler(error); /* a failure stays one, whatever it returns */
    errno = saved_errno;
    return error;
}

int papi_fail(int error)
{
    return papi_fail_because(error, "");
}

PAPI_debug_option_t papi_debug_option(void)
{
    return debug;
}

int papi_set_debug_option(PAPI_debug_option_t option)
{
    if (option.level < PAPI_QUIET || option.level > PAPI_VERB_ESTOP)
        return papi_fail(PAPI_EINVAL);
    debug = option;
    return PAPI_OK;
}

int PAPI_set_debug(int level)
{
    return papi_set_debug_option((PAPI_debug_option_t){level, debug.handler});
}

char *PAPI_strerror(int error)
{
    return error <= 0 && error > -PAPI_NUM_ERRORS ? (char *)texts[-error] : NULL;
}

void PAPI_perror(const char *prefix)
{
    fprintf(stderr, "%s%s%s%s%s\n", prefix ? prefix : "", prefix && *prefix ? ": " : "",
            PAPI_strerror(last_error), *last_cause ? ": " : "", last_cause);
}
