/* Tells the program's own functions, which a user can act on, from the system's. */
#ifndef SONDE_RESULT_PROGRAM_FRAMES_H
#define SONDE_RESULT_PROGRAM_FRAMES_H

#include "tool/result/profile.h"

struct program_frames {
    const struct profile *profile;
    bool no_inline;
    /* By function: it is code, and no part of a language's run time, inlined or not. */
    bool *is_own;
    uint32_t *innermost; /* by stack: the last own frame, or NONE */
    bool *is_in_lock;    /* by stack: it is inside a lock that a library builds on other waits */
    bool *python_locks;  /* as python_locks_find gives them */
};

/* With `no_inline`, only the functions that hold the code count. */
struct program_frames program_frames_find(const struct profile *profile, bool no_inline);
/* Call after changing `is_own`. */
void program_frames_update(struct program_frames *frames);
void program_frames_free(struct program_frames *frames);

/* Whether the program may call it for a statement on Fortran's coarrays. */
bool is_coarray_entry(const struct profile *profile, const struct function *function);

/* Each gives the function NONE for a stack or location of NONE. */

/* The last own frame. Without one, the marker that stands for the callers, or else the leaf. */
struct frame program_caller(const struct program_frames *frames, uint32_t stack);
/* The innermost own frame of a location, or else its outermost. */
struct frame program_frame_at(const struct program_frames *frames, uint32_t location);

#endif
