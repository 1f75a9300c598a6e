/* A new file that gets its name only when it is whole. Until then it has none, so a killed sonde
 * leaves nothing; where the file system cannot do that, it is .sonde-PID-N.part. */
#ifndef SONDE_RESULT_DRAFT_H
#define SONDE_RESULT_DRAFT_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts zeroed. */
struct draft {
    char *source; /* a path that leads to it; NULL if there is no draft */
    bool is_nameless;
    int holder; /* the descriptor that keeps a nameless one alive */
};

/* Makes one in the folder of `path`. Returns a descriptor for the caller to write to and close, or
 * -1 with errno set. */
int draft_open(struct draft *draft, const char *path, mode_t mode);

/* Names it `path` in one step. Returns 0 or an errno: EEXIST if that is taken and not `replaces`.
 */
int draft_adopt(struct draft *draft, const char *path, bool replaces);

/* Deletes it, unless it was adopted. */
void draft_end(struct draft *draft);

/* The length of the path's folder part, with its slash. */
int path_folder_length(const char *path);

#endif
