/* A result in the formats of other tools. */
#ifndef SONDE_EXPORT_EXPORT_H
#define SONDE_EXPORT_EXPORT_H

#include "common/base/error.h"
#include "tool/result/profile.h"
#include "tool/result/target.h"

#include <stdio.h>

struct export_source {
    const char *path; /* of the result, from which a timeline's events are read as needed */
    const struct profile *profile;
    const char *metric; /* for pprof and folded; NULL for the one that suits the result */
    bool by_thread;     /* folded stacks start with their rank and thread */
};

/* Errors in writing to `out` are the caller's to find. */
typedef int export_function(const struct export_source *source, FILE *out, struct error *error);

struct export_format {
    const char *name;
    const char *suffix; /* of its files, with the dot */
    export_function *write;
    const struct file_kind *kind;
};

#define FORMAT(name, suffix, meaning) \
    export_function export_##name;    \
    extern const struct file_kind name##_kind;
#include "tool/export/formats.def"
#undef FORMAT

/* Ends with a NULL name. */
extern const struct export_format export_formats[];

/* Replaces an earlier export in that format in one step or, on any failure, leaves it as it was. */
int export_save(const struct export_source *source, const struct export_format *format,
                const char *output, struct error *error);

/* What a Perfetto export lacks, for the caller to tell and to free; or NULL. */
char *perfetto_caveat(const struct profile *profile);

#endif
