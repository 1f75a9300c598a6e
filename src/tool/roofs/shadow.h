/* Decides what becomes of a second run's changes to files. What it makes itself is real, and is
 * removed at the end. A file that was there before is never changed: writes go to a copy, and a
 * removal or a renaming only seems to succeed. */
#ifndef SONDE_ROOFS_SHADOW_H
#define SONDE_ROOFS_SHADOW_H

#include "common/base/arena.h"
#include "common/base/map.h"
#include "common/base/vec.h"

#include <stdbool.h>

enum file_deed { DEED_OPEN, DEED_TRUNCATE, DEED_REMOVE, DEED_MAKE, DEED_LINK, DEED_RENAME };

struct file_change {
    enum file_deed deed;
    const char *subject, *source; /* absolute, with links followed as the call would */
    int flags;                    /* of an open */
};

struct shadow_answer {
    bool is_real; /* the call is to be made as it is */
    int error;    /* else it fails so, or succeeds if this is 0 */
    int file;     /* for an open that succeeds so, for the caller to close; else -1 */
};

struct shadowed {
    const char *path, *copy; /* the copy is NULL until one is needed */
    bool is_own;             /* the run made it */
    bool seems_gone;
};

/* Starts zeroed. */
struct shadow {
    struct bytes_map numbers;
    VEC(struct shadowed) files;
    const char *folder; /* of the copies, once there is one */
    struct arena text;
};

struct shadow_answer shadow_decide(struct shadow *shadow, const struct file_change *change);
/* Removes the copies, and what the run made. */
void shadow_end(struct shadow *shadow);

#endif
