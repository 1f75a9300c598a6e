/* A run's private folder of raw data. Whoever has it open holds a lock on its run file, so a
 * folder that can be locked has been abandoned. */
#ifndef SONDE_LAUNCH_RAW_FOLDER_H
#define SONDE_LAUNCH_RAW_FOLDER_H

#include "common/base/error.h"
#include "common/stream/run.h"

#include <stdbool.h>
#include <stddef.h>

struct raw_folder {
    char *path; /* absolute */
    int file;   /* the run file, locked; it serves even if the job deletes the folder */
    int copies; /* the keeper's, or -1; apart, since a process of another user may map the run file
                 */
    bool is_busy;        /* another sonde holds the lock */
    struct raw_run *run; /* its start; NULL if the run file is damaged or of another version */
    size_t run_size;
};

#define RAW_FOLDER_CLOSED ((struct raw_folder){.file = -1, .copies = -1})

/* Where raw folders are made: $SONDE_TMPDIR, $TMPDIR or /tmp. */
const char *raw_folder_place(void);
bool raw_folder_is_name(const char *name);

/* Makes a folder, and a run file that describes this machine and `command`. */
int raw_folder_create(struct raw_folder *folder, const char *result_path, char *const *command,
                      struct error *error);

/* Sets the run's `preload` to a name that LD_PRELOAD can carry. */
int raw_folder_name_preload(struct raw_folder *folder, const char *lib, struct error *error);

/* Opens an existing folder, which must be this user's own. */
int raw_folder_open(struct raw_folder *folder, const char *path, struct error *error);

/* What recorded programs are told, to find the run file by. To be freed. */
char *raw_folder_address(const struct raw_folder *folder);

/* Keeps the run file at least twice as long as its data, as far as limits allow.
 */
void raw_folder_make_room(const struct raw_folder *folder);

/* Whether nothing was ever written to it. */
bool raw_folder_is_blank(const struct raw_folder *folder);

/* If the job has deleted the data, copies it to a new folder. Returns the folder that has it
 * now, to be freed, or NULL. */
char *raw_folder_preserve(const struct raw_folder *folder);

/* Deletes sonde's files in it, then the folder unless it holds others. It stays to be closed. */
int raw_folder_remove(const struct raw_folder *folder, struct error *error);
void raw_folder_close(struct raw_folder *folder);

#endif
