/* The options and the state of GPTL's interface. */
#ifndef SONDE_GPTL_STATE_H
#define SONDE_GPTL_STATE_H

#include "runtime/regions/regions.h"

#include <gptl.h>

enum { GPTL_NAME_MOST = 63, GPTL_DEPTH_MOST = 127, GPTL_OPTION_COUNT = GPTLmem_growth + 1 };

#define GPTL_NO_SESSION UINT32_MAX

struct gptl_state {
    /* Equals `session` while starts and stops need nothing but the core. */
    _Atomic uint32_t short_way;
    _Atomic uint32_t session; /* counts initializations */
    _Atomic bool is_initialized, is_disabled;
    struct region_rules rules;
    struct region_rules answering_rules; /* the same, with GPTL's messages and codes */
    GPTLFuncoption clock;
};

extern struct gptl_state gptl;

/* Its setting, or else its default. */
int gptl_option(GPTLoption option);
/* Returns 0, or -1 after an error in the name of `call`. */
int gptl_option_set(const char *call, int option, int value);
void gptl_options_reset(void);

/* False, after an error in the name of `call`, before GPTLinitialize. */
bool gptl_is_ready(const char *call);

/* The length of a region-clock tick as GPTL reports it: 0 if elapsed time is switched off. */
double gptl_seconds_per_tick(void);

#endif
