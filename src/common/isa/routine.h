/* One function's machine code as a control-flow graph with loops. For the sonde command only. */
#ifndef SONDE_ISA_ROUTINE_H
#define SONDE_ISA_ROUTINE_H

#include "common/isa/flow.h"
#include "common/isa/nest.h"

/* From an indirect jump to its table, or from a table to one of its targets; or to 0 from a call
 * that never returns. */
struct link {
    uint64_t from, to;
};

struct routine_code {
    VEC(struct stretch) stretches; /* by rising address: the function and its cold parts */
    VEC(struct link) links;
    const struct map *dead_ends; /* the targets of calls that never return; may be NULL */
};

/* A node of the graph. The root and the jump tables are blocks without steps. */
struct block {
    uint64_t address;
    uint32_t first_step, step_count;
    /* Code that nothing is seen to reach, such as an exception's handler, jumps here. Such edges
     * are not in the graph. */
    bool has_hidden_edge;
};

struct routine {
    VEC(struct step) steps;
    uint32_t *block_of; /* by step */
    VEC(struct block) blocks;
    struct graph graph;
    struct nest nest;
};

/* The steps point into the stretches' bytes. */
struct routine routine_make(const struct routine_code *code);
void routine_free(struct routine *routine);

/* The step that covers the address, or NONE. */
uint32_t routine_step_at(const struct routine *routine, uint64_t address);

/* The step's innermost loop, or NONE. */
static inline uint32_t routine_loop_of(const struct routine *routine, uint32_t step)
{
    return routine->nest.loop_of[routine->block_of[step]];
}

/* NONE for a block without steps. */
static inline uint32_t routine_last_step(const struct routine *routine, uint32_t index)
{
    const struct block *block = &routine->blocks.items[index];

    return block->step_count ? block->first_step + block->step_count - 1 : NONE;
}

#endif
