/* Decides how each loaded file is kept. Holding it open costs nothing, but does not help if it is
 * written over or sonde is killed. A copy in the raw folder does, and takes time and space.
 * The sources of a copied file are copied too, since a rebuild mostly follows an edit. */
#ifndef SONDE_LAUNCH_SHELF_H
#define SONDE_LAUNCH_SHELF_H

#include "common/base/map.h"
#include "tool/ingest/symbols/kept_file.h"
#include "tool/launch/raw_folder.h"

enum { SHELF_DEVICES = 5 };

struct unlisted {
    struct kept_file copy; /* with no path */
    uint64_t cost_ns;
};

struct shelf {
    const struct raw_folder *folder;
    const _Atomic bool *must_stop; /* ends a long copy */
    struct kept_files held;
    struct map taken;             /* the files that are dealt with */
    dev_t devices[SHELF_DEVICES]; /* of the file systems that are in use anyway */
    struct stat program;
    size_t most_held;
    uint64_t copied_bytes;
    uint64_t unchecked_bytes; /* held since deleted files were last looked for */
    bool keeps_sources;
    VEC(struct unlisted) unlisted; /* copied objects whose sources are still to be kept */
    uint64_t listing_ns;           /* CPU time spent on sources */
};

void shelf_init(struct shelf *shelf, const struct raw_folder *folder, const char *program,
                const _Atomic bool *must_stop);

/* Keeps the file if it can be found. A process may be waiting, so it is copied now only if it is
 * likely to be written over, or cannot be held. */
void shelf_take(struct shelf *shelf, const struct raw_request *request);

/* Copies the held files that were deleted, and others as far as the budget allows. */
void shelf_review(struct shelf *shelf);

/* Hands over the held files that are still as they were. */
void shelf_close(struct shelf *shelf, struct kept_files *held);

#endif
