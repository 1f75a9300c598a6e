/* What every kind of walk is made of. */
#ifndef SONDE_UNWIND_WALK_H
#define SONDE_UNWIND_WALK_H

#include "runtime/unwind/step.h"

enum { RECENT_OBJECTS = 4 };

struct walk {
    struct position at;
    struct loaded recent[RECENT_OBJECTS];
    unsigned objects_met;
};

/* Each object is checked against the loader once a walk. NULL for generated code. */
const struct loaded *walk_locate(struct walk *walk, uintptr_t address);

/* How to leave `frame`, where the walk stands. */
rule walk_rule(struct position *at, const struct loaded *loaded, raw_frame frame);

static inline raw_frame frame_in(const struct loaded *loaded, uintptr_t address)
{
    return loaded ? raw_frame_make(loaded->object->number, address - loaded->bias)
                  : raw_frame_make(RAW_OBJECT_NONE, address);
}

#endif
