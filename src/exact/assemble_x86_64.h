/* Writes machine code, and with each instruction the point that describes the state before it.
 * Nothing here changes the program's flags unless it says so. */
#ifndef SONDE_EXACT_ASSEMBLE_X86_64_H
#define SONDE_EXACT_ASSEMBLE_X86_64_H

#include "exact/cache.h"
#include "exact/context.h"

struct assembler {
    struct region *region;
    struct block *block;
    uint8_t *at;
    struct point now; /* holds before the next instruction */
    uint32_t point_count;
};

/* Starts a block at the region's free memory; false if there is no memory. */
bool assembler_open(struct assembler *a, struct region *region, struct target start);
bool assembler_close(struct assembler *a);

void emit(struct assembler *a, const uint8_t *bytes, size_t size);
#define EMIT(a, ...) emit(a, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})
#define LE32(value) \
    (uint8_t)(value), (uint8_t)((value) >> 8), (uint8_t)((value) >> 16), (uint8_t)((value) >> 24)

#define FIELD(name) ((uint32_t)offsetof(struct context, name))

/* Opcodes with a register and an operand in the context. The arithmetic ones change the flags. */
enum context_operation { ADD_TO = 0x01, SUBTRACT_FROM = 0x29, STORE = 0x89, LOAD = 0x8b };

void emit_context(struct assembler *a, enum context_operation operation, enum reg reg,
                  uint32_t offset);
void emit_spill(struct assembler *a, enum reg reg);
void emit_unspill(struct assembler *a, enum reg reg);
void emit_constant(struct assembler *a, enum reg reg, uint64_t value);
void emit_add_one(struct assembler *a, enum reg reg);
void emit_padding(struct assembler *a, size_t size);

/* Spills %rax and keeps the flags there, so that code between the two may change them. */
void emit_save_flags(struct assembler *a);
void emit_restore_flags(struct assembler *a);

enum { ALWAYS = -1 }; /* or a condition code */

/* Returns where its displacement is. */
uint8_t *emit_jump(struct assembler *a, int condition, const uint8_t *to);
void emit_far_jump(struct assembler *a, const void *to);
void emit_jump_to_stub(struct assembler *a, int condition, enum stub_kind kind,
                       struct target target);
void emit_push(struct assembler *a, uint64_t value);

/* Skips the next jump if %rcx is 0; call emit_landing after that jump. */
uint8_t *emit_skip_if_zero(struct assembler *a);
void emit_landing(struct assembler *a, uint8_t *short_displacement);

void assemble_stub(struct stub *stub);
void assemble_displacement(uint8_t *displacement, const uint8_t *to);

/* These overwrite a block's first bytes, so that other threads see the old ones or the new. */
void patch_start(struct block *block, const uint8_t bytes[JUMP_BYTES]);
void patch_start_with_jump(struct block *block, const uint8_t *to);

#endif
