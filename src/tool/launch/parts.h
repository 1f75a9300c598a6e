/* The folder in which a job's ranks leave their parts, beside the result: sonde-job-ID-N.parts,
 * for the job's Nth recording. It is ruled by linking and renaming alone, which network file
 * systems have. Rank R writes R.ticket before its program starts, R.saving when that has
 * ended, and then its part, R.sonde. */
#ifndef SONDE_LAUNCH_PARTS_H
#define SONDE_LAUNCH_PARTS_H

#include "common/base/arena.h"
#include "common/base/error.h"
#include "common/base/vec.h"

#include <stdbool.h>
#include <stdint.h>

#define PARTS_PATTERN "sonde-job-*.parts"
#define PARTS_DOOMED ".merged-" /* and a process id: a folder that is being removed */
#define PARTS_TICKET "ticket"
#define PARTS_SAVING "saving"
#define PARTS_RESULT "sonde"

struct ticket {
    uint32_t rank, size;
    const char *host, *raw_folder;
    const char *target;  /* the result's base name */
    bool is_fresh;       /* as in a destination */
    uint64_t written_ns; /* by the file system's clock; set in reading */
};

struct tickets {
    VEC(struct ticket) all; /* by rank */
    struct arena text;
};

struct census {
    uint32_t tickets, saving, saved; /* `saving` counts the saved ones too */
};

/* Leaves the ticket in the job's folder in `place`, and returns that folder, to be freed. */
char *parts_join(const char *place, uint64_t job_id, const struct ticket *ticket,
                 struct error *error);
/* Takes the ticket back, for a program that never started. */
void parts_withdraw(const char *folder, uint32_t rank);

/* FOLDER/NUMBER.KIND, to be freed. */
char *parts_path(const char *folder, uint32_t number, const char *kind);
bool parts_has(const char *folder, uint32_t number, const char *kind);
/* Makes the file, whole at once. False, with errno set, if it exists or cannot be made. */
bool parts_put(const char *folder, uint32_t number, const char *kind, const char *bytes,
               size_t size);
/* Reads it, followed by a NUL, and returns its length; 0 if there is none. */
size_t parts_get(const char *folder, uint32_t number, const char *kind, char *bytes, size_t room);
void parts_delete(const char *folder, uint32_t number, const char *kind);

/* False once the folder is gone. */
bool parts_count(const char *folder, struct census *census);
struct tickets parts_read_tickets(const char *folder);
void tickets_free(struct tickets *tickets);

/* The file's time of change, or 0 if there is no such file. */
uint64_t file_changed_ns(const char *path);

void parts_remove(const char *folder);
/* For a doomed folder, whose remover may have been killed. */
void parts_finish_removing(const char *doomed);

#endif
