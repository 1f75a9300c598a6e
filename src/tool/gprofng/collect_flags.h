/* The command line of `gprofng collect app`. */
#ifndef SONDE_GPROFNG_COLLECT_FLAGS_H
#define SONDE_GPROFNG_COLLECT_FLAGS_H

#include "tool/launch/record.h"

/* A zeroed one is empty. */
struct collect_request {
    struct record_options options; /* all but `output` and `events` */
    const char *experiment;        /* NULL for a new test.N.er */
    bool overwrites, is_unsampled;
    bool wants_help, wants_version, wants_counters;
    VEC(const char *) events, labels;
    VEC(const char *) remarks; /* a line for each flag that sonde cannot follow in full */
    struct arena text;
};

/* `words` follow "collect app", and end with NULL. Either way `request` is to be freed. */
int collect_flags_read(char **words, struct collect_request *request, struct error *error);
void collect_request_free(struct collect_request *request);

#endif
