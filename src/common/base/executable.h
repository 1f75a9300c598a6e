/* Whether a program can take sonde's preload. Allocates nothing, so a vfork child may ask. */
#ifndef SONDE_BASE_EXECUTABLE_H
#define SONDE_BASE_EXECUTABLE_H

#include <stdbool.h>
#include <stddef.h>

enum executable_kind {
    EXECUTABLE_ORDINARY, /* or nothing is known against it */
    EXECUTABLE_STATIC,   /* ignores the preload, but may start programs that take it */
    EXECUTABLE_SETUID,  /* changes user, group or capabilities, so the loader ignores the preload */
    EXECUTABLE_FOREIGN, /* 32-bit, another CPU's or not glibc's: the preload would harm it */
};

/* A script is of its interpreter's kind. */
enum executable_kind executable_kind_of(const char *path);

/* Finds `name` as execvp does, in the folders of `search` (NULL for the default). */
bool executable_find(const char *name, const char *search, char *path, size_t size);

#endif
