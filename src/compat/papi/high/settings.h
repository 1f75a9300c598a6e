/* What the environment asks of the high-level calls. */
#ifndef SONDE_PAPI_HIGH_SETTINGS_H
#define SONDE_PAPI_HIGH_SETTINGS_H

#include "runtime/counters/counters.h"

struct high_event {
    char key[COUNTER_NAME_BYTES]; /* its name in the report */
    struct counter_event event;
    bool is_instant; /* report its value at a region's end, and not its growth */
};

struct high_settings {
    bool is_off, is_verbose, prints_report;
    size_t event_count;
    struct high_event *events;
};

extern struct high_settings high_settings;

/* Reads the variables. An event that cannot be counted is named on stderr and left out. */
void high_settings_read(void);

/* A line on stderr; the second only under PAPI_HL_VERBOSE. The text may hold any bytes. */
#define high_warn(...) high_say("Warning", __VA_ARGS__)
#define high_tell(...) (high_settings.is_verbose ? high_say("Info", __VA_ARGS__) : (void)0)
void high_say(const char *kind, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

#endif
