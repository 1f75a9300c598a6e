/* Turns addresses into functions, lines and inline chains, and stores the hot code and source. */
#ifndef SONDE_INGEST_SYMBOLS_H
#define SONDE_INGEST_SYMBOLS_H

#include "tool/ingest/symbols/kept_file.h"
#include "tool/result/profile.h"

/* What the recording knows of an object beyond its path and build id. */
struct object_origin {
    uint64_t file_size, file_mtime_ns; /* to tell a changed file that has no build id; else 0 */
    const void *image;                 /* the vDSO's ELF image; else NULL */
    size_t image_size;
    const struct kept_file *kept; /* or NULL */
};

/* An address in an object's data. */
struct variable {
    uint32_t object;
    uint64_t address;
    const char *name; /* "table" or "table+0x28", in the profile's text; NULL if none is found */
};

struct symbols_options {
    bool store_source; /* the source and machine code of the hot functions */
    bool use_debuginfod;
    /* Called, if not NULL, on the caller's thread as objects are read. */
    void (*progress)(void *context, size_t done, size_t total);
    void *context;
    bool is_part; /* of a job, whose ranks must all name an address alike, however hot it was */
    struct variable *variables; /* to be named */
    size_t variable_count;
    const struct kept_files *kept_sources; /* or NULL */
};

/* Takes a profile that has its objects, locations, stacks and samples; `origins` runs beside
 * `objects`. Gives frames to every location that has none, and sets each object's state, but
 * leaves objects that are OBJECT_NO_FILE alone. What cannot be read becomes a note. */
void symbols_resolve(struct profile *profile, const struct object_origin *origins,
                     const struct symbols_options *options);

#endif
