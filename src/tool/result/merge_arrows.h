/* What a traced job's messages say about its clocks: none arrives before it was sent. A viewer
 * drops an arrow that would run backwards. */
#ifndef SONDE_RESULT_MERGE_ARROWS_H
#define SONDE_RESULT_MERGE_ARROWS_H

#include "tool/result/profile.h"

/* A zeroed one is empty. */
struct arrows {
    VEC(struct arrow_end) ends;
};

/* Where a part is thought to be in time. */
struct placed_part {
    uint32_t clock; /* below the number of parts; those that share one move together */
    int64_t start_ns;
};

void arrows_add(struct arrows *arrows, const struct profile *part, uint32_t index);

/* Moves clocks later, by the least that makes arrows between parts run forwards. Returns how many
 * still do not, as when clocks drift. */
size_t arrows_straighten(struct arrows *arrows, struct placed_part *parts, size_t count);

void arrows_free(struct arrows *arrows);

#endif
