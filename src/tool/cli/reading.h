/* What the commands that read a result share: finding it, loading it, and the filters. */
#ifndef SONDE_CLI_READING_H
#define SONDE_CLI_READING_H

#include "tool/cli/options.h"
#include "tool/render/render.h"
#include "tool/views/selection.h"

/* For a command's table. reading_open also reads --function and --no-inline, in a command that
 * declares them. */
/* clang-format off */
#define FORMAT_OPTION(names) \
    {"format", 0, "FORMAT", "how to print it", .usual = "text", .choices = (names)}
#define LIMIT_OPTION(text_rows)                                                                  \
    {"limit", 'n', "N", "at most N rows, or all with 0", .usual = #text_rows " as text, else all"}
#define NO_INLINE_OPTION {"no-inline", .help = "count inlined code as the function that holds it"}
#define READING_FILTER_OPTIONS                                                                   \
    {"thread", 0, "LIST",                                                                        \
     .help = "only these threads: ids, names or shell patterns, with commas between"},           \
    {"process", 0, "LIST", .help = "only these processes, named in the same way"},               \
    {"rank", 0, "LIST", .help = "only these MPI ranks: numbers and ranges, as 0,4-7"},           \
    {"outside-mpi", .help = "leave out samples from inside MPI calls"},                          \
    {"region", 0, "NAME",                                                                        \
     .help = "only samples inside this timed region: a name, or a path such as step/solve"},     \
    {"time", 0, "FROM:TO",                                                                       \
     .help = "only this part of the run, in seconds or with a unit: 1.5:3, 200ms: or :2"}
/* clang-format on */

#define READING_NEWEST "Without FILE, it reads the newest *.sonde file in this folder."

/* It points into itself, so it must not be copied. */
struct reading {
    char *path;
    struct profile profile;
    struct filter filter;
    struct selection selection;
};

/* Loads the result at `path`, or the newest in this folder if that is NULL, and applies the
 * filters. Returns 0, or else the status to exit with, having said why and left nothing to close.
 */
int reading_open(const struct invocation *invocation, const char *path, struct reading *reading);
void reading_close(struct reading *reading);

/* For output that is no result. Returns 0, or the status to exit with if its name is a result's,
 * as after `-o *.sonde`. */
int reading_check_output(const struct invocation *invocation);

#endif
