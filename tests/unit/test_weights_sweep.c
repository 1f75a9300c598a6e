/* Every mnemonic that Zydis knows, and every opcode, against rules that go by spelling. */
#include "common/isa/arithmetic_x86_64.h"
#include "common/isa/weights_x86_64.h"

#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

enum rule { ARITHMETIC, NOT_ARITHMETIC, SCALAR, PACKED_INTEGER, FUSED, NO_ACCESS, RULES };

static const char *const patterns[RULES] = {
    [ARITHMETIC] = ("(add|sub|mul|div|min|max|sqrt|rcp|dp).*[ps][sdh]$|^fi?(add|sub|mul|div|sqrt)|"
                    "^pf(add|sub|mul|min|max|p?n?acc|rcp$|r?sqrt)"),
    /* Integers, AMX, and Knights Corner, whose code no x86-64 CPU runs. */
    [NOT_ARITHMETIC] =
        "^v?p[^f]|^tdp|^v(addn|addsets|subr|gmax|gmaxabs|gmin|fmadd233|rcp23|rsqrt23)p[sd]$",
    [SCALAR] = "s[sdh]$|s[sdh]2u?si$",
    [PACKED_INTEGER] = "^v?p|^vbroadcast",
    [FUSED] = "^v4?f[nc]?m(add|sub)|^vdpbf16",
    [NO_ACCESS] = "^(nop|lea$|prefetch|clflush|clwb|cldemote|v(gather|scatter)pf|[lsm]fence)",
};

static regex_t rules[RULES];

static int compile_rules(void **state)
{
    (void)state;
    for (int i = 0; i < RULES; i++) {
        if (regcomp(&rules[i], patterns[i], REG_EXTENDED | REG_NOSUB) != 0)
            return -1;
    }
    return 0;
}

static int free_rules(void **state)
{
    (void)state;
    for (int i = 0; i < RULES; i++)
        regfree(&rules[i]);
    return 0;
}

static bool looks(enum rule rule, const char *name)
{
    return regexec(&rules[rule], name, 0, NULL, 0) == 0;
}

static int mistake_unless(bool holds, const char *name, const char *what)
{
    if (!holds)
        print_error("%s: wrong %s\n", name, what);
    return !holds;
}

static enum x86_lane lane_by_name(const char *name)
{
    const char *end = name + strlen(name);

    if (name[0] == 'f')
        return X86_LANE_X87;
    if (strstr(name, "bf16") || (end[-1] == 'h' && end[-3] == 'c'))
        return X86_LANE_HALF_PAIR;
    if (name[0] == 'p' || end[-1] == 's')
        return X86_LANE_SINGLE;
    return end[-1] == 'd' ? X86_LANE_DOUBLE : X86_LANE_HALF;
}

static void test_arithmetic_is_what_looks_like_it(void **state)
{
    int mistakes = 0, found = 0;

    (void)state;
    for (ZydisMnemonic mnemonic = 0; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++) {
        const char *name = ZydisMnemonicGetString(mnemonic);
        struct x86_arithmetic is = x86_arithmetic_of(mnemonic);
        bool is_arithmetic = looks(ARITHMETIC, name) && !looks(NOT_ARITHMETIC, name);

        mistakes += mistake_unless(is_arithmetic == (is.flops > 0), name, "FLOPs");
        if (!is_arithmetic)
            continue;
        found++;
        mistakes += mistake_unless(is.lane == lane_by_name(name), name, "precision");
        mistakes += mistake_unless(is.is_fused == looks(FUSED, name), name, "fusing");
        mistakes += mistake_unless(!is.is_fused || is.flops >= 2, name, "FLOPs of an FMA");
    }
    assert_int_equal(mistakes, 0);
    assert_true(found > 250);
}

static int32_t most(const struct instruction_weight *weight, enum count_kind kind)
{
    return weight->once.of[kind] + weight->each.of[kind] * (weight->lanes ? weight->lanes : 1);
}

/* With every lane active, a masked instruction must weigh what it does with no mask. */
static int check_mask(const uint8_t *bytes, const struct instruction_weight *masked,
                      const char *name)
{
    uint8_t plain[ZYDIS_MAX_INSTRUCTION_LENGTH];
    struct instruction_weight weight;
    int mistakes = 0;

    memcpy(plain, bytes, sizeof plain);
    plain[3] &= ~7;
    if (!isa_weigh(plain, sizeof plain, &weight))
        return 0; /* a gather or scatter, which must have a mask */
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        mistakes += mistake_unless(most(masked, kind) == weight.once.of[kind], name, "mask");
    return mistakes;
}

static int check_encoding(const uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH], int *found)
{
    struct x86_instruction decoded;
    struct instruction_weight weight;

    if (!x86_decode(bytes, ZYDIS_MAX_INSTRUCTION_LENGTH, &decoded) ||
        decoded.info.meta.category == ZYDIS_CATEGORY_AMX_TILE)
        return 0;
    ++*found;
    x86_weigh(&decoded, &weight);
    const char *name = ZydisMnemonicGetString(decoded.info.mnemonic);
    int loads = most(&weight, COUNT_LOADS), stores = most(&weight, COUNT_STORES);
    bool is_scalar = looks(SCALAR, name) && !looks(PACKED_INTEGER, name);
    bool has_lanes = weight.repeat != REPEAT_NONE && weight.repeat != REPEAT_STRING;

    return mistake_unless(!is_scalar || !weight.once.of[COUNT_VECTOR_INSTRUCTIONS], name, "width") +
           mistake_unless(!looks(NO_ACCESS, name) || loads + stores == 0, name, "access") +
           mistake_unless(most(&weight, COUNT_LOADED_BYTES) >= loads, name, "loaded bytes") +
           mistake_unless(most(&weight, COUNT_STORED_BYTES) >= stores, name, "stored bytes") +
           mistake_unless(!has_lanes || (weight.lanes >= 1 && weight.lanes <= 64), name, "lanes") +
           (bytes[0] == 0x62 ? check_mask(bytes, &weight, name) : 0);
}

/* Tries each opcode after `start`, with each ModRM extension, on memory and on a register. */
static int check_opcodes(const uint8_t *start, size_t size, int *found)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH] = {0};
    int mistakes = 0;

    memcpy(bytes, start, size);
    for (int i = 0; i < 256 * 16; i++) {
        bytes[size] = (uint8_t)(i / 16);
        bytes[size + 1] = (uint8_t)((i & 8 ? 0xc4 : 0x04) | (i & 7) << 3);
        bytes[size + 2] = 0x0f; /* (%rdi, index 1) */
        mistakes += check_encoding(bytes, found);
    }
    return mistakes;
}

static void test_every_opcode_has_sound_weights(void **state)
{
    static const uint8_t prefixes[] = {0x2e, 0x66, 0xf2, 0xf3};
    int mistakes = 0, found = 0;

    (void)state;
    for (int i = 0; i < 4; i++) {
        for (size_t size = 1; size <= 3; size++)
            mistakes += check_opcodes((uint8_t[]){prefixes[i], 0x0f, 0x38}, size, &found);
        mistakes += check_opcodes((uint8_t[]){prefixes[i], 0x0f, 0x3a}, 3, &found);
    }
    for (int i = 0; i < 6 * 4 * 2 * 3; i++) {
        int map = 1 + i % 6, prefix = i / 6 % 4, wide = i / 24 % 2, length = i / 48;
        uint8_t vex[] = {0xc4, 0xe0 | map, wide << 7 | 0x78 | length << 2 | prefix};
        uint8_t evex[] = {0x62, 0xf0 | map, wide << 7 | 0x7c | prefix, length << 5 | 0x09};
        if (length < 2 && map <= 3)
            mistakes += check_opcodes(vex, sizeof vex, &found);
        mistakes += check_opcodes(evex, sizeof evex, &found);
    }
    assert_int_equal(mistakes, 0);
    assert_true(found > 50000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_arithmetic_is_what_looks_like_it),
        cmocka_unit_test(test_every_opcode_has_sound_weights),
    };

    return cmocka_run_group_tests(tests, compile_rules, free_rules);
}
