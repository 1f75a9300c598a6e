/* How the sonde command asks about events. It does not load the runtime, so it runs a lister:
 *   LISTER all | native | find LIST... | library FILE
 * For each event, that writes these fields to its standard output, each with a NUL after it.
 * If it fails, it exits with 1 and writes a message instead. */
#ifndef SONDE_STREAM_EVENT_LISTING_H
#define SONDE_STREAM_EVENT_LISTING_H

#define LISTER_FILE "sonde/list-events" /* relative to the lib folder */

enum listing_field {
    LISTED_NAME,
    LISTED_PRESET,
    LISTED_SOURCE, /* "kernel" and so on; empty if it is missing */
    LISTED_UNIT,
    LISTED_KIND, /* "total" or "level" */
    LISTED_MEANING,
    LISTED_REASON, /* why it is missing */
    LISTED_REMEDY,
    LISTED_FIELDS
};

#endif
