/* Carries the recording into a program that is about to start. Safe in the child of a vfork. */
#ifndef SONDE_PRELOAD_HANDOVER_H
#define SONDE_PRELOAD_HANDOVER_H

#include <stdbool.h>

struct handover {
    const char *program;
    bool is_searched; /* in PATH, as by execvp */
    bool replaces_caller;
    char *const *environment;
    /* Starts the program with this environment. What it returns, and errno, are passed on. */
    int (*start)(const struct handover *handover, char *const environment[]);
    const void *details; /* for `start` */
    /* `start` makes it `environ` for a while, so it must outlast a longjmp from a handler. */
    bool lends_environment;
};

int handover_run(const struct handover *handover);

#endif
