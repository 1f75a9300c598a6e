/* gprofng's metrics, and its syntax for them: "e.%totalcpu:i+syncn:name". */
#ifndef SONDE_GPROFNG_METRICS_H
#define SONDE_GPROFNG_METRICS_H

#include "common/base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum quantity {
    QUANTITY_CPU,
    QUANTITY_SYNC_TIME,
    QUANTITY_SYNC_COUNT,
    QUANTITY_ALLOCATED_BYTES,
    QUANTITY_ALLOCATIONS,
    QUANTITY_LEAKED_BYTES,
    QUANTITY_LEAKS,
    QUANTITY_READ_TIME,
    QUANTITY_READ_BYTES,
    QUANTITY_READ_COUNT,
    QUANTITY_WRITE_TIME,
    QUANTITY_WRITE_BYTES,
    QUANTITY_WRITE_COUNT,
    QUANTITY_OTHER_IO_TIME,
    QUANTITY_OTHER_IO_COUNT,
    MEASURED_QUANTITIES, /* those below describe a function, and have no flavour */
    QUANTITY_SIZE = MEASURED_QUANTITIES,
    QUANTITY_ADDRESS,
    QUANTITY_NAME,
    QUANTITIES,
};

enum origin { FROM_SAMPLES, FROM_SYNC, FROM_HEAP, FROM_READS, FROM_WRITES, FROM_OTHER_IO };
enum unit { UNIT_NS, UNIT_BYTES, UNIT_COUNT };

struct quantity_kind {
    const char *name, *title, *heading;
    enum origin origin;
    enum unit unit;
};

extern const struct quantity_kind quantity_kinds[QUANTITIES];

/* A set of quantities has a bit for each. */
static inline bool quantities_hold(unsigned set, enum quantity quantity)
{
    return set >> quantity & 1;
}

enum flavour { EXCLUSIVE, INCLUSIVE, ATTRIBUTED, FLAVOURS };

struct shown_metric {
    enum quantity quantity;
    enum flavour flavour;
    bool has_value, has_percent; /* neither: it is hidden */
};

struct metric_list {
    struct shown_metric items[QUANTITIES * FLAVOURS];
    size_t count;
};

/* Takes only the `recorded` quantities, and appends `name` if that is missing. On failure `list`
 * stays as it was. */
int metrics_parse(const char *text, unsigned recorded, struct metric_list *list,
                  struct error *error);
/* The list's item with the same quantity and flavour, or NULL. */
const struct shown_metric *metrics_find(const struct metric_list *list, struct shown_metric metric);

struct metric_text {
    char text[48];
};

struct metric_text metric_spelling(struct shown_metric metric); /* "e.%totalcpu" */
struct metric_text metric_title(struct shown_metric metric);    /* "Exclusive Total CPU Time" */
struct metric_text metric_heading(struct shown_metric metric);  /* "Excl. Total CPU" */

#endif
