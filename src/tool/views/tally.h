/* Sums a selection's time by function, line, object, or any other key of a stack's frames. */
#ifndef SONDE_VIEWS_TALLY_H
#define SONDE_VIEWS_TALLY_H

#include "tool/views/selection.h"

struct tally {
    struct cost self;  /* the samples whose innermost frame has the key */
    struct cost total; /* those in which any frame has it, each counted once */
};

/* A frame in its place on a stack. */
struct placed_frame {
    uint32_t stack, frame;
    uint32_t caller; /* the next frame out, or NONE */
};

/* Returns a key, or NONE to leave the frame out. Keys should be small: they index an array. */
typedef uint32_t tally_key(const struct selection *selection, struct placed_frame placed,
                           void *context);

/* By key. A key past the end has no time. */
struct tallies {
    VEC(struct tally) by_key;
};

struct tallies tally_frames(const struct selection *selection, tally_key *key_of, void *context);
/* The keys are indexes in the profile's `functions`. */
struct tallies tally_functions(const struct selection *selection);

/* The lines of each function that have time or counts, for the caller to free. */
struct line_tallies {
    VEC(struct frame) lines; /* by key */
    struct tallies tallies;
    VEC(struct work) work; /* by key: the line's own, in the selected threads */
};

struct line_tallies tally_lines(const struct selection *selection);
/* Zero if the selection has no counts. */
static inline const struct work *line_work(const struct line_tallies *lines, size_t key)
{
    static const struct work none;

    return key < lines->work.count ? &lines->work.items[key] : &none;
}

void line_tallies_free(struct line_tallies *tallies);

/* By function, for the caller to free: its own time, or its own instructions if the selection has
 * counts. */
uint64_t *tally_own_amounts(const struct selection *selection);

/* For each stack, the samples of all stacks that start with it; for the caller to free. */
struct cost *tally_subtrees(const struct selection *selection);

#endif
