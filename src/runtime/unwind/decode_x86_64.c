#include "runtime/unwind/decode_x86_64.h"

#include "common/base/syscall.h"
#include "runtime/unwind/cursor.h"

/* What follows each opcode:
 *   .  nothing          m  ModRM               p  it is a prefix        x  invalid
 *   b  1 byte           B  ModRM and 1 byte    w  2 bytes               e  3 bytes
 *   z  2 or 4 bytes     Z  ModRM and the same  v  2, 4 or 8 bytes       d  4 bytes
 *   a  an address       t  as B, if a test     T  as Z, if a test       V  it starts a vector
 * prefix */
static const char one_byte_forms[] = "mmmmbzxxmmmmbzx."
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "pppppppppppppppp"
                                     "................"
                                     "xxVmppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.VVBZe.w..bx."
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbddxb...."
                                     "p.pp..tT......mm";
static const char two_byte_forms[] = "mmmmx.....x.xm.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "xxxxxxxxmmmmmmmm"
                                     "......x.mxBxxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.xxxxmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBmxx...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

struct prefixes {
    uint8_t rex;
    bool short_operand, short_address, segment;
};

/* Returns the byte after them. */
static uint8_t read_prefixes(struct cursor *code, struct prefixes *prefixes)
{
    uint8_t byte;

    while (one_byte_forms[byte = cursor_byte(code)] == 'p') {
        prefixes->rex = (byte & 0xf0) == 0x40 ? byte : 0;
        prefixes->short_operand |= byte == 0x66;
        prefixes->short_address |= byte == 0x67;
        prefixes->segment |= byte == 0x64 || byte == 0x65;
    }
    return byte;
}

/* Reads the rest of a VEX or EVEX prefix and the opcode, and returns the form. */
static char read_vector_opcode(struct cursor *code, uint8_t first)
{
    uint64_t payload = cursor_unsigned(code, first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3);
    unsigned map = first == 0xc5 ? 1 : payload & (first == 0xc4 ? 0x1f : 7);
    uint8_t opcode = cursor_byte(code);

    if (map == 1 && opcode == 0x77) /* vzeroupper */
        return '.';
    if (map == 3 || (map == 1 && two_byte_forms[opcode] == 'B'))
        return 'B';
    return map == 1 || map == 2 || map == 5 || map == 6 ? 'm' : 'x';
}

static char read_opcode(struct cursor *code, uint8_t first, struct instruction *instruction)
{
    instruction->opcode = OPCODE_OTHER;
    if (one_byte_forms[first] == 'V')
        return read_vector_opcode(code, first);
    if (first != 0x0f) {
        instruction->opcode = first;
        return one_byte_forms[first];
    }

    uint8_t second = cursor_byte(code);

    if (second == 0x38 || second == 0x3a)
        cursor_byte(code);
    else
        instruction->opcode = OPCODE_0F + second;
    return two_byte_forms[second];
}

static void read_modrm(struct cursor *code, const struct prefixes *prefixes,
                       struct instruction *instruction)
{
    uint8_t modrm = cursor_byte(code);
    unsigned mode = modrm >> 6, base = modrm & 7;
    bool has_sib = mode != 3 && base == 4;
    bool is_plain = !prefixes->segment && !prefixes->short_address;

    if (has_sib) {
        uint8_t sib = cursor_byte(code);

        base = sib & 7;
        is_plain &= (sib >> 3 & 7) == 4 && !(prefixes->rex & REX_X);
    }

    bool has_no_base = mode == 0 && base == 5;

    instruction->reg = (modrm >> 3 & 7) | (prefixes->rex & REX_R ? 8 : 0);
    instruction->base = base | (prefixes->rex & REX_B ? 8 : 0);
    instruction->in_memory = mode != 3;
    instruction->displacement =
        (int32_t)cursor_signed(code, mode == 2 || has_no_base ? 4 : mode == 1);
    if (has_no_base)
        instruction->base = has_sib ? BASE_OTHER : BASE_RIP;
    if (instruction->in_memory && !is_plain)
        instruction->base = BASE_OTHER;
}

static unsigned immediate_size(char form, const struct prefixes *prefixes,
                               const struct instruction *instruction)
{
    unsigned full = instruction->is_16_bit ? 2 : 4;
    bool is_test = (instruction->reg & 7) < 2;

    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
        return 4;
    case 'z':
    case 'Z':
        return full;
    case 'v':
        return instruction->is_64_bit ? 8 : full;
    case 'a':
        return prefixes->short_address ? 4 : 8;
    case 't':
        return is_test;
    case 'T':
        return is_test ? full : 0;
    default:
        return 0;
    }
}

static bool decode_instruction(struct cursor code, struct instruction *instruction)
{
    const uint8_t *start = code.at;
    struct prefixes prefixes = {0};
    uint8_t first = read_prefixes(&code, &prefixes);

    *instruction = (struct instruction){
        .base = (first & 7) | (prefixes.rex & REX_B ? 8 : 0),
        .is_64_bit = prefixes.rex & REX_W,
        .is_16_bit = prefixes.short_operand && !(prefixes.rex & REX_W),
        .has_rex = prefixes.rex != 0,
    };

    char form = read_opcode(&code, first, instruction);

    if (form == 'm' || form == 'B' || form == 'Z' || form == 't' || form == 'T')
        read_modrm(&code, &prefixes, instruction);
    instruction->immediate = cursor_signed(&code, immediate_size(form, &prefixes, instruction));
    instruction->length = code.at - start;
    /* With a sub-opcode, 8f starts one of AMD's XOP prefixes. */
    return form != 'x' && !code.failed && code.at - start <= LONGEST_INSTRUCTION &&
           !(first == 0x8f && (instruction->reg & 7) != 0);
}

bool decode_at(uintptr_t pc, struct memory *memory, struct instruction *instruction)
{
    size_t size = LONGEST_INSTRUCTION;

    if (!memory_readable(memory, pc, size)) {
        if (!memory_readable(memory, pc, 1))
            return false;
        size = PAGE_BYTES - pc % PAGE_BYTES;
    }
    return decode_instruction(cursor_over(pc, pc + size), instruction);
}
