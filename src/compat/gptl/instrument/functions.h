/* A timer name for each instrumented function: readable, within GPTL's limit, and its own. */
#ifndef SONDE_GPTL_INSTRUMENT_FUNCTIONS_H
#define SONDE_GPTL_INSTRUMENT_FUNCTIONS_H

/* The name lasts for good; NULL if there is no memory. Locks only at a function's first call. */
const char *function_name(void *address);

#endif
