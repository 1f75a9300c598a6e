/* Who may read what was copied from some files: nobody who could not read each of them. */
#ifndef SONDE_RESULT_AUDIENCE_H
#define SONDE_RESULT_AUDIENCE_H

#include <sys/types.h>

enum reach { REACH_ALL, REACH_GROUP, REACH_OWNER };

/* A zeroed one is everybody. */
struct circle {
    enum reach reach;
    gid_t group; /* for REACH_GROUP */
    uid_t owner; /* of the folder that drew the circle, who is inside it too */
};

/* Folders are kept apart, since a copy that lies behind as good a door needs no other guard. */
struct audience {
    struct circle of_files, of_folders;
};

/* By the file at `path`, and the folders that lead to it. `file` is its descriptor, or -1. */
void audience_narrow(struct audience *audience, int file, const char *path);
void audience_meet(struct audience *audience, const struct audience *other);

/* Who may be let into a file at `path`, which need not exist. */
struct circle audience_at(const struct audience *audience, const char *path);

/* The part of `mode` that lets nobody outside the circle into the open file. */
mode_t circle_allows(struct circle circle, int file, mode_t mode);

#endif
