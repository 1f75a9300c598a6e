#include "exact/scan_x86_64.h"

#include "common/isa/weights_x86_64.h"
#include "exact/debugger.h"
#include "exact/engine.h"
#include "exact/executable.h"
#include "exact/glue.h"
#include "exact/native_actions.h"

/* The number of the general register that holds this one, or REGISTERS. */
static unsigned general_number(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? whole - ZYDIS_REGISTER_RAX
                                                                      : REGISTERS;
}

static uint16_t register_bits(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return (uint16_t)REGISTER_BIT(general_number(operand->reg.value));
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return (uint16_t)(REGISTER_BIT(general_number(operand->mem.base)) |
                          REGISTER_BIT(general_number(operand->mem.index)));
    return 0;
}

/* Only plain arithmetic is trusted: shifts and string instructions may leave the flags alone. */
static bool kills_flags(const ZydisDecodedInstruction *info)
{
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_UCOMISS:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_VCOMISS:
    case ZYDIS_MNEMONIC_VCOMISD:
    case ZYDIS_MNEMONIC_VUCOMISS:
    case ZYDIS_MNEMONIC_VUCOMISD:
        return true;
    default:
        return false;
    }
}

static unsigned dead_register(const struct x86_instruction *decoded)
{
    const ZydisDecodedOperand *to = &decoded->operands[0];

    /* A handler may skip a load that faults, and count on the register's old value. */
    if (engine.handles_faults && to[1].type == ZYDIS_OPERAND_TYPE_MEMORY &&
        to[1].mem.type == ZYDIS_MEMOP_TYPE_MEM && decoded->info.mnemonic != ZYDIS_MNEMONIC_POP)
        return REGISTERS;
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_POP:
        break;
    default:
        return REGISTERS;
    }
    bool is_dead = to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->size >= 32 &&
                   !(register_bits(to) & (register_bits(to + 1) | REGISTER_BIT(RSP)));
    return is_dead ? general_number(to->reg.value) : REGISTERS;
}

static enum flow flow_of(const struct x86_instruction *decoded)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    bool is_direct = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_RET:
        return FLOW_RETURN;
    case ZYDIS_MNEMONIC_SYSCALL:
        return FLOW_SYSTEM_CALL;
    default:
        if (info->meta.category != ZYDIS_CATEGORY_COND_BR || !is_direct)
            return FLOW_ON;
        return info->opcode >= 0xe0 ? FLOW_LOOP : FLOW_CONDITIONAL;
    }
}

static enum exact_trouble trouble_with(const struct x86_instruction *decoded)
{
    const ZydisDecodedInstruction *info = &decoded->info;
    const ZydisDecodedOperand *first = &decoded->operands[0];

    if ((info->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS) || info->mnemonic == ZYDIS_MNEMONIC_LGS ||
        info->mnemonic == ZYDIS_MNEMONIC_RDGSBASE || info->mnemonic == ZYDIS_MNEMONIC_WRGSBASE ||
        (info->operand_count && first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
         first->reg.value == ZYDIS_REGISTER_GS && (first->actions & ZYDIS_OPERAND_ACTION_WRITE)))
        return EXACT_USES_GS;
    if (info->mnemonic == ZYDIS_MNEMONIC_INT3)
        return EXACT_BREAKPOINT;
    if (info->meta.category == ZYDIS_CATEGORY_AMX_TILE) /* its work depends on the tiles' shapes */
        return EXACT_BAD_CODE;
    if (info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        info->mnemonic == ZYDIS_MNEMONIC_XBEGIN || info->mnemonic == ZYDIS_MNEMONIC_IRETQ ||
        info->mnemonic == ZYDIS_MNEMONIC_IRETD || info->mnemonic == ZYDIS_MNEMONIC_SYSENTER ||
        ((info->attributes & ZYDIS_ATTRIB_IS_RELATIVE) && info->address_width != 64 &&
         first->type != ZYDIS_OPERAND_TYPE_IMMEDIATE))
        return EXACT_BAD_CODE;
    return EXACT_WHOLE;
}

/* VEX and EVEX store the bits inverted. */
static uint8_t rex_xb(const ZydisDecodedInstruction *info)
{
    switch (info->encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
        return (uint8_t)(!info->raw.vex.X << 1 | !info->raw.vex.B);
    case ZYDIS_INSTRUCTION_ENCODING_XOP:
        return (uint8_t)(!info->raw.xop.X << 1 | !info->raw.xop.B);
    case ZYDIS_INSTRUCTION_ENCODING_EVEX:
        return (uint8_t)(!info->raw.evex.X << 1 | !info->raw.evex.B);
    default:
        return (uint8_t)(info->raw.rex.X << 1 | info->raw.rex.B);
    }
}

static void describe(struct step *step, const struct x86_instruction *decoded, uintptr_t next)
{
    const ZydisDecodedInstruction *info = &decoded->info;

    step->size = info->length;
    step->flow = flow_of(decoded);
    step->modrm_offset = info->raw.modrm.offset;
    step->displacement_offset = info->raw.disp.offset;
    step->immediate_offset = info->raw.imm[0].offset;
    step->rex_xb = rex_xb(info);
    step->has_fs = info->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS;
    step->has_short_address = info->address_width != 64;
    step->kills_flags = kills_flags(info);
    step->dead_register = (uint8_t)dead_register(decoded);
    for (int i = 0; i < info->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        step->registers |= register_bits(operand);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP) {
            step->is_relative = true;
            step->address = next + (uintptr_t)operand->mem.disp.value;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
            step->address = next + (uintptr_t)operand->imm.value.s;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && step->flow == FLOW_RETURN) {
            step->popped = (uint16_t)operand->imm.value.u;
        }
    }
}

static void add_step(struct scan *scan, const struct x86_instruction *decoded)
{
    struct step *step = &scan->steps[scan->count++];
    struct instruction_weight weight;

    *step = (struct step){.offset = (uint16_t)scan->size};
    scan->size += decoded->info.length;
    describe(step, decoded, scan->address + scan->size);
    scan->registers |= step->registers;

    x86_weigh(decoded, &weight);
    step->repeat = (uint8_t)weight.repeat;
    step->lanes = weight.lanes;
    step->mask_register = weight.mask_register;
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        scan->weights.of[kind] += weight.once.of[kind];
    scan->weights.of[COUNT_TAKEN_BRANCHES] +=
        step->flow == FLOW_CONDITIONAL || step->flow == FLOW_LOOP;
}

/* Most blocks are short, so the bytes are read as they are needed. */
static size_t read_more(struct scan *scan, size_t have)
{
    enum { STRIDE = 256 };
    size_t room = sizeof scan->bytes - have;

    if (have >= scan->size + LONGEST_INSTRUCTION)
        return have;
    return have +
           read_code(scan->bytes + have, scan->address + have, room < STRIDE ? room : STRIDE);
}

/* A program takes a descriptor's address shortly before it enters that restartable sequence. */
static void look_for_descriptor(const struct step *step, const struct x86_instruction *decoded)
{
    enum { LOWEST_ADDRESS = 1 << 16 };
    const ZydisDecodedOperand *from = &decoded->operands[1];

    if (decoded->info.mnemonic == ZYDIS_MNEMONIC_LEA && step->is_relative)
        sequences_notice(step->address);
    else if (decoded->info.mnemonic == ZYDIS_MNEMONIC_MOV &&
             from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && from->imm.value.u >= LOWEST_ADDRESS)
        sequences_notice(from->imm.value.u);
}

static bool decode_next(struct scan *scan, size_t *have, struct x86_instruction *decoded)
{
    *have = read_more(scan, *have);
    scan->trouble = x86_decode(scan->bytes + scan->size, *have - scan->size, decoded)
                        ? trouble_with(decoded)
                        : EXACT_BAD_CODE;
    if (scan->address == (uintptr_t)glue_own_context) /* its %gs is the translator's */
        scan->trouble = EXACT_WHOLE;
    if (scan->trouble == EXACT_BREAKPOINT && !scan->count && scan->is_reached &&
        debugger_is_trap_the_programs())
        scan->trouble = EXACT_WHOLE;
    return !scan->trouble;
}

void scan_block(struct scan *scan, uintptr_t address, bool is_reached)
{
    struct x86_instruction decoded;
    size_t have = 0;

    scan->address = address;
    scan->is_reached = is_reached;
    scan->sequence = sequence_at(address);
    scan->count = scan->size = scan->registers = 0;
    scan->weights = (struct weights){0};
    scan->trouble = EXACT_BAD_CODE;
    if (!is_executable(address))
        return;
    while (scan->size < PAGE_BYTES - address % PAGE_BYTES && decode_next(scan, &have, &decoded)) {
        if (scan->count && flow_of(&decoded) == FLOW_SYSTEM_CALL)
            return;
        add_step(scan, &decoded);
        const struct step *step = &scan->steps[scan->count - 1];
        if (scan->sequence && step->repeat) { /* an abort would hide how far it got */
            scan->count = 0;
            scan->trouble = EXACT_BAD_CODE;
            return;
        }
        look_for_descriptor(step, &decoded);
        if (step->flow != FLOW_ON || scan->sequence || sequence_at(address + scan->size))
            return;
    }
}
