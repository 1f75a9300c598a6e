#include "common/isa/mnemonic_x86_64.h"

#include <stdio.h>
#include <string.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* `pairs` ends with NULL. Returns `name` if it is not listed. */
static const char *translate(const char *const pairs[][2], const char *name)
{
    for (; (*pairs)[0]; pairs++) {
        if (strcmp((*pairs)[0], name) == 0)
            return (*pairs)[1];
    }
    return name;
}

static bool spell_conditional(const char *plain, char name[X86_MNEMONIC_SIZE])
{
    static const char *const conditions[][2] = {
        {"z", "e"}, {"nz", "ne"}, {"nb", "ae"}, {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}, {NULL},
    };
    static const char *const stems[] = {"j", "set", "cmov", NULL};

    for (const char *const *stem = stems; *stem; stem++) {
        if (starts_with(plain, *stem)) {
            snprintf(name, X86_MNEMONIC_SIZE, "%s%s", *stem,
                     translate(conditions, plain + strlen(*stem)));
            return true;
        }
    }
    return false;
}

static const char *integer_suffix(unsigned bits)
{
    return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : bits == 64 ? "q" : "";
}

static const char *x87_suffix(const ZydisDecodedOperand *memory)
{
    switch (memory->element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT32:
        return "s";
    case ZYDIS_ELEMENT_TYPE_FLOAT64:
        return "l";
    case ZYDIS_ELEMENT_TYPE_FLOAT80:
        return "t";
    case ZYDIS_ELEMENT_TYPE_INT:
        return memory->size == 16 ? "s" : memory->size == 32 ? "l" : "ll";
    default:
        return "";
    }
}

/* Whether the instruction comes in several widths, so that a lone memory operand needs one. */
static bool has_widths(const ZydisDecodedInstruction *info)
{
    switch (info->meta.category) {
    case ZYDIS_CATEGORY_BINARY:
    case ZYDIS_CATEGORY_BITBYTE:
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_ROTATE:
    case ZYDIS_CATEGORY_SHIFT:
    case ZYDIS_CATEGORY_WIDENOP:
        return true;
    default:
        return false;
    }
}

/* The width of a memory operand, where no register tells it. */
static const char *width_suffix(const struct x86_instruction *decoded, const char *plain)
{
    const ZydisDecodedOperand *memory = NULL;
    bool told = false;

    for (int i = 0; i < decoded->info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            memory = operand;
        /* A shift's count in %cl is implicit, and has a width of its own. */
        told |= operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                !(operand->reg.value == ZYDIS_REGISTER_CL &&
                  operand->visibility == ZYDIS_OPERAND_VISIBILITY_IMPLICIT);
    }
    if (!memory)
        return "";
    if (decoded->info.meta.category == ZYDIS_CATEGORY_X87_ALU)
        return x87_suffix(memory);
    if (strstr(plain, "si2s") || strcmp(plain, "crc32") == 0)
        return integer_suffix(memory->size);
    if (starts_with(plain, "vcvtpd2") && decoded->operands[0].size == 128)
        return memory->size == 128 ? "x" : memory->size == 256 ? "y" : "";
    return has_widths(&decoded->info) && !told ? integer_suffix(memory->size) : "";
}

static const char *gnu_name(const struct x86_instruction *decoded, const char *plain)
{
    static const char *const widenings[][2] = {
        {"cbw", "cbtw"}, {"cwde", "cwtl"}, {"cdqe", "cltq"}, {"cwd", "cwtd"},
        {"cdq", "cltd"}, {"cqo", "cqto"},  {NULL},
    };
    /* With a destination other than the top of the x87 stack, this syntax swaps these names. */
    static const char *const reversals[][2] = {
        {"fsub", "fsubr"},   {"fsubr", "fsub"},   {"fsubp", "fsubrp"},
        {"fsubrp", "fsubp"}, {"fdiv", "fdivr"},   {"fdivr", "fdiv"},
        {"fdivp", "fdivrp"}, {"fdivrp", "fdivp"}, {NULL},
    };
    const ZydisDecodedInstruction *info = &decoded->info;

    if (info->mnemonic == ZYDIS_MNEMONIC_MOV && info->raw.imm[0].size == 64)
        return "movabs";
    if (info->raw.modrm.mod == 3 && (info->opcode == 0xdc || info->opcode == 0xde))
        return translate(reversals, plain);
    return translate(widenings, plain);
}

void x86_mnemonic(const struct x86_instruction *decoded, enum isa_syntax syntax,
                  char name[X86_MNEMONIC_SIZE])
{
    const char *plain = ZydisMnemonicGetString(decoded->info.mnemonic);

    if (spell_conditional(plain, name))
        return;
    if (syntax == ISA_SYNTAX_INTEL)
        snprintf(name, X86_MNEMONIC_SIZE, "%s", plain);
    else if (starts_with(plain, "movzx") || starts_with(plain, "movsx"))
        snprintf(name, X86_MNEMONIC_SIZE, "%.4s%s%s", plain,
                 integer_suffix(decoded->operands[1].size),
                 integer_suffix(decoded->operands[0].size));
    else
        snprintf(name, X86_MNEMONIC_SIZE, "%s%s", gnu_name(decoded, plain),
                 width_suffix(decoded, plain));
}
