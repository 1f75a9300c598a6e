/* The names of the output files: PATH/[TIME/][PREFIX]NAME[-PID or rank].EXT. */
#ifndef SONDE_ROCPROF_PATHS_H
#define SONDE_ROCPROF_PATHS_H

#include "common/stream/rank.h"
#include "tool/rocprof/settings.h"

#include <time.h>

struct naming {
    const struct settings *settings;
    char *const *command;
    struct raw_rank rank;
    time_t start;
};

/* Gives the ranks of a job one `start`, and so one TIME folder: that of the first to call. Returns
 * NULL, or a file for the caller to free, and for rank 0 to remove once the job is over. */
char *path_agree_on_start(struct naming *naming);

/* Each is for the caller to free. `name` is such as "wall_clock.txt". */
char *path_of_output(const struct naming *naming, const char *name);
/* Sonde's own result, which all ranks of a job share. */
char *path_of_result(const struct naming *naming);

/* Makes the folders above a file. `*kept` is the length of the part that was there before. */
int path_make_folders(const char *file, size_t *kept, struct error *error);
/* Removes those again, if they are empty. */
void path_remove_folders(const char *file, size_t kept);

#endif
