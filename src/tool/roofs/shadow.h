/* Decides what becomes of a second run's calls on files. What it makes itself is real, and is
 * removed at the end. A file that was there before is never changed: writes go to a copy, which
 * the run sees in its place from then on, and a removal or a renaming only seems to succeed. */
#ifndef SONDE_ROOFS_SHADOW_H
#define SONDE_ROOFS_SHADOW_H

#include "common/base/arena.h"
#include "common/base/map.h"
#include "common/base/vec.h"

#include <fcntl.h>
#include <stdbool.h>

enum file_deed {
    DEED_OPEN,
    DEED_STAT,
    DEED_STATX,
    DEED_CHECK, /* only needs the file to be there */
    DEED_TRUNCATE,
    DEED_ALTER, /* its mode, owner, times or attributes */
    DEED_REMOVE,
    DEED_MAKE,
    DEED_LINK,
    DEED_RENAME,
};

#define WRITING_FLAGS (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)

struct file_change {
    enum file_deed deed;
    const char *subject, *source; /* absolute, with links followed as the call would */
    int flags;                    /* of an open or a renaming */
    off_t length;                 /* to truncate to */
};

struct shadow_answer {
    bool is_real; /* the call is to be made as it is */
    int error;    /* else it fails so, or succeeds if this is 0 */
    int file;     /* what an open or a stat that succeeds so gets, for the caller to close; or -1 */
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
    bool differs;       /* from what is real, in some file */
    struct arena text;
};

static inline bool deed_only_looks(enum file_deed deed, int flags)
{
    return deed == DEED_OPEN ? !(flags & WRITING_FLAGS) || (flags & O_PATH)
                             : deed == DEED_STAT || deed == DEED_STATX || deed == DEED_CHECK;
}

struct shadow_answer shadow_decide(struct shadow *shadow, const struct file_change *change);
/* Removes the copies, and what the run made. */
void shadow_end(struct shadow *shadow);

#endif
