/* The numbers by which GPTL's calls know events: PAPI's presets, GPTL's ratios, and a code for each
 * other name that has been asked for. */
#ifndef SONDE_GPTL_EVENTS_CODES_H
#define SONDE_GPTL_EVENTS_CODES_H

#include "runtime/counters/counters.h"

struct gptl_ratio {
    const char *name;
    const char *terms[2][2]; /* the dividend and the divisor, each perhaps with a second choice */
};

/* NULL if the code is not a ratio's. */
const struct gptl_ratio *gptl_ratio_of(int code);

bool gptl_is_event_code(int option);

/* Each returns 0, or -1 after an error in the name of `call`. */
int gptl_event_code(const char *call, const char *name, int *code);
int gptl_event_name(const char *call, int code, char name[COUNTER_NAME_BYTES]);
int gptl_event_error(const char *call, const char *name, const struct counter_problem *problem);

#endif
