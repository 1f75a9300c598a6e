#include "common/isa/flow.h"

#include "common/isa/decode_x86_64.h"

#include <string.h>

enum { LONGEST_HEAD = 7, SHAPE_BITS = 13 };

/* What all instructions have in common that begin with one head: the bytes before the first
 * displacement or immediate. A program has few heads, and to look one up is several times as
 * fast as to decode it. */
struct shape {
    uint64_t key;
    uint8_t size, flow;
    uint8_t distance_at, distance_size; /* of a target or an operand; the size is 0 for none */
    bool names_data;
};

static struct shape shapes[1 << SHAPE_BITS];

static enum flow flow_of(const ZydisDecodedInstruction *info)
{
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
        return FLOW_PADDING;
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return info->raw.imm[0].is_relative ? FLOW_JUMP : FLOW_INDIRECT;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return FLOW_END;
    default:
        if (info->meta.category == ZYDIS_CATEGORY_RET)
            return FLOW_RETURN;
        return info->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_NEXT;
    }
}

static uint64_t key_of(uint64_t first_bytes, size_t head_size)
{
    return first_bytes << (64 - 8 * head_size) | head_size;
}

static struct shape *slot_for(uint64_t key)
{
    return &shapes[(key ^ key >> 32) * 0x9e3779b97f4a7c15 >> (64 - SHAPE_BITS)];
}

/* False for bytes that are no instruction. */
static bool decode_shape(const uint8_t *bytes, size_t available, uint64_t first_bytes,
                         struct shape *shape)
{
    ZydisDecodedInstruction info;
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, available, &info)))
        return false;
    *shape = (struct shape){.size = info.length, .flow = (uint8_t)flow_of(&info)};
    if (info.raw.imm[0].is_relative) {
        shape->distance_at = info.raw.imm[0].offset;
        shape->distance_size = info.raw.imm[0].size / 8;
    } else if (info.attributes & ZYDIS_ATTRIB_IS_RELATIVE && info.address_width == 64) {
        shape->distance_at = info.raw.disp.offset;
        shape->distance_size = info.raw.disp.size / 8;
        shape->names_data = true;
    }

    size_t head_size = info.raw.disp.size     ? info.raw.disp.offset
                       : info.raw.imm[0].size ? info.raw.imm[0].offset
                                              : info.length;
    /* 3DNow! has its opcode last. */
    if (head_size <= LONGEST_HEAD && info.encoding != ZYDIS_INSTRUCTION_ENCODING_3DNOW) {
        shape->key = key_of(first_bytes, head_size);
        *slot_for(shape->key) = *shape;
    }
    return true;
}

static bool find_shape(const uint8_t *bytes, size_t available, struct shape *shape)
{
    uint64_t first_bytes = 0;

    if (available >= sizeof first_bytes)
        memcpy(&first_bytes, bytes, sizeof first_bytes);
    else
        memcpy(&first_bytes, bytes, available);
    for (size_t head_size = 1; head_size <= LONGEST_HEAD; head_size++) {
        uint64_t key = key_of(first_bytes, head_size);
        if (slot_for(key)->key == key) {
            *shape = *slot_for(key);
            return shape->size <= available;
        }
    }
    return decode_shape(bytes, available, first_bytes, shape);
}

static uint64_t read_distance(const uint8_t *bytes, size_t size)
{
    uint64_t distance = bytes[size - 1] & 0x80 ? UINT64_MAX : 0;

    while (size)
        distance = distance << 8 | bytes[--size];
    return distance;
}

struct step isa_step(const struct stretch *stretch, size_t offset)
{
    struct step step = {stretch->address + offset, 0, stretch->bytes + offset, 1, FLOW_END, 0};
    struct shape shape;

    if (!find_shape(step.bytes, stretch->size - offset, &shape))
        return step;
    step.size = shape.size;
    step.flow = shape.flow;
    if (!shape.distance_size)
        return step;

    uint64_t named = step.address + step.size +
                     read_distance(step.bytes + shape.distance_at, shape.distance_size);
    step.target = step.flow > FLOW_PADDING ? named : 0;
    step.data = shape.names_data ? named : 0;
    return step;
}

uint32_t isa_operand_bits(const struct step *step)
{
    struct x86_instruction decoded;
    uint32_t widest = 0;

    if (!x86_decode(step->bytes, step->size, &decoded))
        return 0;
    for (int i = 0; i < decoded.info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        uint32_t bits = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                            ? ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value)
                            : operand->size;
        widest = bits > widest ? bits : widest;
    }
    return widest;
}
