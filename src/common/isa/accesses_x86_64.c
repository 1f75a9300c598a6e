#include "common/isa/accesses_x86_64.h"

enum { CACHE_LINE_BYTES = 64, XSAVE_FIXED_BYTES = 576, ENTER_LEVELS = 32 };

static void add_loads(struct weights *weights, int count, int bytes)
{
    weights->of[COUNT_LOADS] += count;
    weights->of[COUNT_LOADED_BYTES] += bytes;
}

static void add_stores(struct weights *weights, int count, int bytes)
{
    weights->of[COUNT_STORES] += count;
    weights->of[COUNT_STORED_BYTES] += bytes;
}

static void add_accesses(struct weights *weights, const ZydisDecodedOperand *memory, int count,
                         int bytes)
{
    if (memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
        add_loads(weights, count, bytes);
    if (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        add_stores(weights, count, bytes);
}

/* One access, of as many bytes as its active lanes hold. */
static void add_masked_access(struct instruction_weight *weight, const ZydisDecodedOperand *memory)
{
    add_accesses(&weight->once, memory, 1, 0);
    add_accesses(&weight->each, memory, 0, memory->size / 8 / weight->lanes);
}

static void repeat_by_signs(struct instruction_weight *weight, const ZydisDecodedOperand *mask,
                            enum repeat repeat, int lanes)
{
    weight->repeat = repeat;
    weight->mask_register = (uint8_t)ZydisRegisterGetId(mask->reg.value);
    weight->lanes = (uint8_t)lanes;
}

static bool is_memory(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ||
            operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB);
}

/* vmaskmovps and its like: the mask is always the second operand. */
static void weigh_masked_move(const struct x86_instruction *decoded, enum repeat repeat,
                              int lane_bits, struct instruction_weight *weight)
{
    const ZydisDecodedOperand *memory = &decoded->operands[is_memory(decoded->operands) ? 0 : 2];

    repeat_by_signs(weight, &decoded->operands[1], repeat, memory->size / lane_bits);
    add_masked_access(weight, memory);
}

static void weigh_gather_or_scatter(const struct x86_instruction *decoded,
                                    const ZydisDecodedOperand *memory,
                                    struct instruction_weight *weight)
{
    bool has_wide_data = memory->size == 64, has_wide_index = decoded->info.opcode & 1;
    int lanes = decoded->info.avx.vector_length / (has_wide_data || has_wide_index ? 64 : 32);

    if (!x86_repeat_by_mask(decoded, lanes, weight))
        repeat_by_signs(weight, &decoded->operands[2],
                        has_wide_data ? REPEAT_SIGNS_64 : REPEAT_SIGNS_32, lanes);
    add_accesses(&weight->each, memory, 1, memory->size / 8);
}

/* Whether a mask would keep an AVX-512 instruction from some of its memory operand. A broadcast
 * reads all of it, and so do shuffles, whose exception classes ("NF") suppress no faults. */
static bool is_accessed_by_lane(const ZydisDecodedInstruction *info,
                                const ZydisDecodedOperand *memory)
{
    if (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        return true;
    if (info->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID)
        return false;
    switch (info->mnemonic) { /* these read all of it too, whatever class Zydis gives them */
    case ZYDIS_MNEMONIC_VCVTNE2PS2BF16:
    case ZYDIS_MNEMONIC_VDBPSADBW:
    case ZYDIS_MNEMONIC_VGF2P8AFFINEQB:
    case ZYDIS_MNEMONIC_VGF2P8AFFINEINVQB:
    case ZYDIS_MNEMONIC_V4FMADDPS:
    case ZYDIS_MNEMONIC_V4FNMADDPS:
    case ZYDIS_MNEMONIC_VP4DPWSSD:
    case ZYDIS_MNEMONIC_VP4DPWSSDS:
        return false;
    default:
        break;
    }
    switch (info->meta.exception_class) {
    case ZYDIS_EXCEPTION_CLASS_E1NF:
    case ZYDIS_EXCEPTION_CLASS_E2NF:
    case ZYDIS_EXCEPTION_CLASS_E3NF:
    case ZYDIS_EXCEPTION_CLASS_E4NF:
    case ZYDIS_EXCEPTION_CLASS_E5NF:
    case ZYDIS_EXCEPTION_CLASS_E6NF:
    case ZYDIS_EXCEPTION_CLASS_E9NF:
    case ZYDIS_EXCEPTION_CLASS_E10NF:
    case ZYDIS_EXCEPTION_CLASS_E11NF:
        return false;
    default:
        return true;
    }
}

/* A mask has a bit for each element of the result, which may be made from several in memory. */
static int lanes_of(const struct x86_instruction *decoded, const ZydisDecodedOperand *memory)
{
    const ZydisDecodedOperand *result = &decoded->operands[0];

    if (x86_is_vector_register(result) && result->element_count < memory->element_count)
        return result->element_count;
    return memory->element_count;
}

static void weigh_operand(const struct x86_instruction *decoded, const ZydisDecodedOperand *memory,
                          struct instruction_weight *weight)
{
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        weigh_gather_or_scatter(decoded, memory, weight);
    else if (weight->repeat == REPEAT_STRING)
        add_accesses(&weight->each, memory, 1, memory->size / 8);
    else if (decoded->info.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX &&
             is_accessed_by_lane(&decoded->info, memory) &&
             (weight->repeat || x86_repeat_by_mask(decoded, lanes_of(decoded, memory), weight)))
        add_masked_access(weight, memory);
    else
        add_accesses(&weight->once, memory, 1, memory->size / 8);
}

/* It pushes the frame pointer, and at a nesting level also the outer frames' and its own. */
static void weigh_enter(const struct x86_instruction *decoded, struct weights *weights)
{
    int level = (int)(decoded->operands[1].imm.value.u % ENTER_LEVELS);
    int bytes = decoded->info.operand_width / 8;

    add_stores(weights, level + 1, (level + 1) * bytes);
    if (level > 1)
        add_loads(weights, level - 1, (level - 1) * bytes);
}

/* Those whose operands, as Zydis gives them, do not tell their accesses. */
static bool weigh_irregular(const struct x86_instruction *decoded,
                            struct instruction_weight *weight)
{
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
        weigh_masked_move(decoded, REPEAT_SIGNS_32, 32, weight);
        return true;
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        weigh_masked_move(decoded, REPEAT_SIGNS_64, 64, weight);
        return true;
    case ZYDIS_MNEMONIC_MASKMOVQ:
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
        repeat_by_signs(weight, &decoded->operands[1], REPEAT_SIGNS_8,
                        decoded->operands[1].size / 8);
        add_stores(&weight->once, 1, 0);
        add_stores(&weight->each, 0, 1);
        return true;
    case ZYDIS_MNEMONIC_XSAVE:
    case ZYDIS_MNEMONIC_XSAVE64:
    case ZYDIS_MNEMONIC_XSAVEC:
    case ZYDIS_MNEMONIC_XSAVEC64:
    case ZYDIS_MNEMONIC_XSAVEOPT:
    case ZYDIS_MNEMONIC_XSAVEOPT64:
        add_stores(&weight->once, 1, XSAVE_FIXED_BYTES);
        return true;
    case ZYDIS_MNEMONIC_CLZERO:
        add_stores(&weight->once, 1, CACHE_LINE_BYTES);
        return true;
    case ZYDIS_MNEMONIC_ENTER:
        weigh_enter(decoded, &weight->once);
        return true;
    default:
        return false;
    }
}

/* Those that name an address but move no data. Today's CPUs run MPX's as NOPs. */
static bool is_hint(ZydisMnemonic mnemonic)
{
    static const bool hints[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
#define HINT(name) [ZYDIS_MNEMONIC_##name] = true
#define SPARSE_HINTS(stem) HINT(stem##DPS), HINT(stem##DPD), HINT(stem##QPS), HINT(stem##QPD)
        HINT(NOP),
        HINT(UD0),
        HINT(UD1),
        HINT(PREFETCH),
        HINT(PREFETCHNTA),
        HINT(PREFETCHT0),
        HINT(PREFETCHT1),
        HINT(PREFETCHT2),
        HINT(PREFETCHW),
        HINT(PREFETCHWT1),
        HINT(CLFLUSH),
        HINT(CLFLUSHOPT),
        HINT(CLWB),
        HINT(CLDEMOTE),
        HINT(MONITOR),
        HINT(MONITORX),
        HINT(UMONITOR),
        HINT(BNDMOV),
        HINT(BNDLDX),
        HINT(BNDSTX),
        SPARSE_HINTS(VGATHERPF0),
        SPARSE_HINTS(VGATHERPF1),
        SPARSE_HINTS(VSCATTERPF0),
        SPARSE_HINTS(VSCATTERPF1),
    };

    return mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE && hints[mnemonic];
}

void x86_weigh_accesses(const struct x86_instruction *decoded, struct instruction_weight *weight)
{
    const ZydisDecodedInstruction *info = &decoded->info;

    if (is_hint(info->mnemonic) || weigh_irregular(decoded, weight))
        return;
    if (info->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
        weight->repeat = REPEAT_STRING;
    for (int i = 0; i < info->operand_count; i++) {
        if (is_memory(&decoded->operands[i]))
            weigh_operand(decoded, &decoded->operands[i], weight);
    }
}
