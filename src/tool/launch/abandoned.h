/* Raw folders that outlived their sonde: it was killed, or could not save. */
#ifndef SONDE_LAUNCH_ABANDONED_H
#define SONDE_LAUNCH_ABANDONED_H

#include "common/base/vec.h"
#include "tool/launch/raw_folder.h"

enum run_state {
    RUN_RECORDING, /* a sonde has it in hand */
    RUN_ORPHANED,  /* sonde is gone, and the program still runs */
    RUN_ABANDONED,
    RUN_EMPTY,      /* its program never started, or its result was saved */
    RUN_UNREADABLE, /* damaged, or from another version of sonde */
};

struct found_run {
    char *path;
    char *command;    /* its words, joined by spaces; empty if unreadable */
    char *job_result; /* for a rank, where its job was to be saved; else NULL */
    enum run_state state;
    uint64_t start_unix_ns;
    uint64_t bytes; /* on disk */
};

struct found_runs {
    VEC(struct found_run) all;
};

enum run_state run_state_of(const struct raw_folder *folder);
/* RUN_EMPTY if there is no such folder. */
enum run_state run_state_at(const char *path);

void found_runs_add(struct found_runs *runs, const struct raw_folder *folder);
/* Adds this user's raw folders from the place where sonde now makes them, newest first. */
void found_runs_search(struct found_runs *runs);
size_t found_runs_count(const struct found_runs *runs, enum run_state state);
void found_runs_free(struct found_runs *runs);

#endif
