/* Interns a profile's objects, locations and stacks, across all of its processes. */
#ifndef SONDE_INGEST_STACKS_H
#define SONDE_INGEST_STACKS_H

#include "common/stream/layout.h"
#include "tool/ingest/symbols/symbols.h"

struct stacks {
    struct profile *profile;
    VEC(struct object_origin) origins; /* beside the profile's objects */
    VEC(bool) is_own;                  /* likewise: whether it is one of sonde's libraries */
    struct bytes_map objects, labels;
    struct map locations, nodes;
};

uint32_t stacks_object(struct stacks *stacks, const struct raw_object *object);

/* `object` is NONE for one that the stream does not describe. */
uint32_t stacks_location(struct stacks *stacks, uint32_t object, raw_frame frame);

/* The location of a bracketed name that stands for no code. */
uint32_t stacks_label(struct stacks *stacks, const char *name, enum function_kind kind);

/* The stack in which `parent`, or nothing for NONE, calls `location`. */
uint32_t stacks_child(struct stacks *stacks, uint32_t parent, uint32_t location);

bool stacks_is_own(const struct stacks *stacks, uint32_t location);
/* Whether an object is libc, the loader, the vDSO or one of sonde's. */
bool stacks_is_support(const struct stacks *stacks, uint32_t object);
void stacks_free(struct stacks *stacks);

#endif
