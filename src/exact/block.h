/* A basic block of the program, and its copy in the code cache. */
#ifndef SONDE_EXACT_BLOCK_H
#define SONDE_EXACT_BLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* One address may have several copies, which these tell apart. */
enum key {
    KEY_FALL_THROUGH = 1, /* see struct exact_counter */
    KEY_MUTED = 2,        /* library code that sonde itself called, which is not counted */
    KEY_FORCED = 4,       /* a special system call that is counted and cleared to go ahead */
    KEY_NATIVE_CHILD = 8, /* with KEY_FORCED: the thread that it starts is not translated */
};

struct target {
    uintptr_t address;
    unsigned key;
};

enum point_flag {
    POINT_COUNTED = 1 << 0,      /* the block's counter includes this run */
    POINT_FLAGS_IN_AX = 1 << 1,  /* as lahf and seto leave them */
    POINT_COUNTER_HELD = 1 << 2, /* the block's `loop_register` holds its counter */
    POINT_MASK_COUNTED = 1 << 3, /* the repeats of an instruction that has yet to run */
    POINT_STRING_OPEN = 1 << 4,  /* repeats are counted for the steps still left in %rcx */
    /* The block is done, and the program is at: */
    POINT_AT_NEXT = 1 << 5,
    POINT_AT_TAKEN = 1 << 6,
    POINT_AT_RDX = 1 << 7,
    POINT_AT_SAVED_PC = 1 << 8,
};

/* How to get the program's own state back, before one instruction of the copy. */
struct point {
    uint32_t offset;  /* in the copy */
    uint16_t source;  /* in the block: the first instruction that has not run */
    uint16_t flags;   /* of enum point_flag */
    uint16_t spilled; /* a bit for each register whose value is in the context */
    uint16_t repeats; /* the counter of repeats, after the block's own */
};

#define NO_COUNTER UINT32_MAX

enum { JUMP_BYTES = 5 };

struct block {
    struct target start, next, taken;
    uint8_t *code;
    const uint8_t *bytes; /* the original's */
    uint64_t identity;
    const struct point *points;
    uint32_t point_count;
    uint32_t counter;
    uint16_t size;
    uint8_t loop_register;
    bool checks_bytes;
    bool is_in_sequence;
    bool precedes_trap; /* and so ends early, if that is a debugger's */
    bool is_private;    /* not in the table: only the code just before it leads here */
    bool is_marked;     /* that code has marked its group of counters as changed */

    struct block *next_in_bucket, *next_in_origin;
    /* A dead block's code begins with a jump to its stub, in place of these bytes. The blocks
     * that replace it share the stub, so that no chain of dead ones grows. */
    bool is_dead;
    uint8_t first_bytes[JUMP_BYTES];
    struct stub *dead_stub;
};

#endif
