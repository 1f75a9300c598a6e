/* Joins Zydis's tokens into a line that reads like objdump's. */
#include "common/isa/mnemonic_x86_64.h"

#include <stdio.h>
#include <string.h>

enum { OPERANDS_COLUMN = 7, TOKENS_SIZE = 512 };

static void set_up(ZydisFormatter *formatter, enum isa_syntax syntax)
{
    ZydisFormatterInit(formatter, syntax == ISA_SYNTAX_INTEL ? ZYDIS_FORMATTER_STYLE_INTEL
                                                             : ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, true);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED);
}

static void append(char text[ISA_TEXT_SIZE], const char *more)
{
    size_t length = strlen(text);

    snprintf(text + length, ISA_TEXT_SIZE - length, "%s", more);
}

static bool is_indirect_branch(const struct x86_instruction *decoded)
{
    return (decoded->info.mnemonic == ZYDIS_MNEMONIC_CALL ||
            decoded->info.mnemonic == ZYDIS_MNEMONIC_JMP) &&
           decoded->operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

/* With the gap before its operands. */
static void append_mnemonic(char text[ISA_TEXT_SIZE], const struct x86_instruction *decoded,
                            enum isa_syntax syntax)
{
    char name[X86_MNEMONIC_SIZE];

    x86_mnemonic(decoded, syntax, name);
    append(text, name);
    if (decoded->info.operand_count_visible == 0)
        return;
    do
        append(text, " ");
    while (strlen(text) < OPERANDS_COLUMN);
    if (syntax == ISA_SYNTAX_GNU && is_indirect_branch(decoded))
        append(text, "*");
}

static void join(ZydisFormatterTokenConst *token, const struct x86_instruction *decoded,
                 enum isa_syntax syntax, char text[ISA_TEXT_SIZE])
{
    ZydisTokenType type, previous = ZYDIS_TOKEN_INVALID;
    ZyanConstCharPointer value;

    text[0] = '\0';
    do {
        ZydisFormatterTokenGetValue(token, &type, &value);
        if (type == ZYDIS_TOKEN_MNEMONIC && previous != ZYDIS_TOKEN_MNEMONIC)
            append_mnemonic(text, decoded, syntax);
        else if (type != ZYDIS_TOKEN_MNEMONIC && previous != ZYDIS_TOKEN_MNEMONIC)
            append(text, value);
        previous = type;
    } while (ZYAN_SUCCESS(ZydisFormatterTokenNext(&token)));
}

void isa_format(const struct instruction *instruction, enum isa_syntax syntax,
                char text[ISA_TEXT_SIZE])
{
    struct x86_instruction decoded;
    ZydisFormatter formatter;
    ZydisFormatterTokenConst *first;
    char tokens[TOKENS_SIZE];

    snprintf(text, ISA_TEXT_SIZE, "(bad)");
    if (!x86_decode(instruction->bytes, instruction->size, &decoded))
        return;
    /* Zydis gives a wide NOP a second operand that no assembler takes. */
    if (decoded.info.mnemonic == ZYDIS_MNEMONIC_NOP && decoded.info.operand_count_visible > 1)
        decoded.info.operand_count_visible = 1;
    set_up(&formatter, syntax);
    if (ZYAN_SUCCESS(ZydisFormatterTokenizeInstruction(
            &formatter, &decoded.info, decoded.operands, decoded.info.operand_count_visible, tokens,
            sizeof tokens, instruction->address, &first, NULL)))
        join(first, &decoded, syntax, text);
}
