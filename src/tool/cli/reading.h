/* What the commands that read a result share: finding it, loading it, and the filters. */
#ifndef SONDE_CLI_READING_H
#define SONDE_CLI_READING_H

#include "tool/cli/command.h"
#include "tool/views/selection.h"

/* For a command's table of options. reading_open also reads --function and --no-inline, in a
 * command that declares them. */
/* clang-format off */
#define READING_FILTER_OPTIONS                                                                   \
    {"thread", 0, "LIST", "only these threads: ids, names or shell patterns,\n"                  \
                          "with commas between"},                                                \
    {"process", 0, "LIST", "only these processes, named in the same way"},                       \
    {"rank", 0, "LIST", "only these MPI ranks: numbers and ranges, as 0,4-7"},                   \
    {"outside-mpi", 0, NULL, "leave out samples from inside MPI calls"},                         \
    {"region", 0, "NAME", "only samples inside this timed region: a name, or\n"                  \
                          "a path such as step/solve"},                                          \
    {"time", 0, "FROM:TO", "only this part of the run, in seconds or with a unit:\n"             \
                           "1.5:3, 200ms:, :2"}
/* clang-format on */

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

#endif
