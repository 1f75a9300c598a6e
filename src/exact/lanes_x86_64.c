#include "exact/lanes_x86_64.h"

#include <cpuid.h>
#include <string.h>

/* The parts of XSAVE's state. */
enum part { PART_MMX, PART_XMM, PART_YMM_HIGH, PART_MASKS = 5 };
enum { IN_USE_OFFSET = 512, MMX_OFFSET = 32, XMM_OFFSET = 160, XMM_BYTES = 16 };

static size_t offset_of(enum part part)
{
    static unsigned offsets[PART_MASKS + 1] = {[PART_MMX] = MMX_OFFSET, [PART_XMM] = XMM_OFFSET};
    unsigned unused;

    if (!offsets[part])
        __cpuid_count(0xd, part, unused, offsets[part], unused, unused);
    return offsets[part];
}

/* A part that is not in use is all zeros, whatever the frame holds. */
static void copy_register(void *to, const uint8_t *state, enum part part, size_t number,
                          size_t size)
{
    uint64_t in_use;

    memcpy(&in_use, state + IN_USE_OFFSET, sizeof in_use);
    if (in_use >> part & 1)
        memcpy(to, state + offset_of(part) + number * size, size);
}

int64_t lanes_left(const ucontext_t *interrupted, const struct exact_counter *counter)
{
    const uint8_t *state = (const uint8_t *)interrupted->uc_mcontext.fpregs;
    struct instruction_weight weight;
    uint8_t mask[2 * XMM_BYTES] = {0};
    int64_t left = 0;

    isa_weigh(counter->bytes, counter->size, &weight);
    unsigned lane_bits = weight.repeat == REPEAT_MASK       ? 1
                         : weight.repeat == REPEAT_SIGNS_8  ? 8
                         : weight.repeat == REPEAT_SIGNS_32 ? 32
                                                            : 64;
    if (weight.repeat == REPEAT_MASK) {
        copy_register(mask, state, PART_MASKS, weight.mask_register, sizeof(uint64_t));
    } else if (weight.repeat == REPEAT_SIGNS_8 && weight.lanes == 8) {
        copy_register(mask, state, PART_MMX, weight.mask_register, XMM_BYTES);
    } else {
        copy_register(mask, state, PART_XMM, weight.mask_register, XMM_BYTES);
        copy_register(mask + XMM_BYTES, state, PART_YMM_HIGH, weight.mask_register, XMM_BYTES);
    }
    for (unsigned lane = 1; lane <= weight.lanes; lane++) {
        unsigned top_bit = lane * lane_bits - 1;
        left += mask[top_bit / 8] >> top_bit % 8 & 1;
    }
    return left;
}
