/* Turns the streams' counters of blocks into the profile's executions of instructions. */
#ifndef SONDE_INGEST_EXECUTIONS_H
#define SONDE_INGEST_EXECUTIONS_H

#include "common/stream/exact_record.h"
#include "tool/result/profile.h"

struct ingest;

/* An instruction, and what the harvest that is being summed says of it. */
struct counted_instruction {
    uint32_t location, once, each;
    bool is_conditional, is_touched;
    int64_t runs, taken, repeats;
};

struct block_step {
    uint32_t instruction;
    uint8_t size;
    bool is_conditional;
};

/* A block of code. It is decoded once, however many processes run it. */
struct counted_block {
    uint32_t first_step, step_count;
    bool is_whole; /* or else some of its bytes are no instruction */
};

struct counter {
    struct counted_block block;
    raw_frame place;
    bool is_repeats, is_fall_through;
};

struct harvest {
    int32_t tid;
    uint64_t time_ns;
    size_t first_value, value_count;
};

/* A zeroed one is empty. */
struct executions {
    VEC(struct counted_instruction) instructions;
    struct bytes_map instruction_numbers, weight_numbers;
    VEC(struct counted_block) blocks;
    VEC(struct block_step) steps;
    struct bytes_map block_numbers;
    VEC(uint8_t) block_key;

    /* Of the image that is being read. */
    VEC(struct counter) counters;
    VEC(struct harvest) harvests;
    VEC(struct raw_value) values;
    struct harvest open; /* the one whose pieces are arriving */
    struct map counter_numbers, harvest_serials;
    struct map branch_ends; /* from the place past a conditional branch to that instruction */
};

/* `object` is the profile's for the counter's place, or NONE. */
void executions_read_counter(struct ingest *ingest, uint32_t object, const struct raw_counter *raw);
void executions_read_harvest(struct executions *executions, const struct raw_harvest *raw);
/* Once the image's threads are settled. Returns false if some values could not be used. */
bool executions_finish_image(struct ingest *ingest);
void executions_free(struct executions *executions);

#endif
