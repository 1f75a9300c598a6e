/* The parsers: against libdw and Zydis on libc, on known answers, and on damaged input. */
#include "runtime/unwind/cfi.h"
#include "runtime/unwind/decode_x86_64.h"
#include "runtime/unwind/expression.h"
#include "runtime/unwind/pair_cache.h"
#include "runtime/unwind/trace_x86_64.h"
#include "unwind/support.h"

#include <Zydis/Zydis.h>
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct memory memory;

static struct loaded loaded_at(const void *address)
{
    struct loaded loaded;

    assert_true(loaded_find((uintptr_t)address, false, &memory, &loaded));
    return loaded;
}

static struct cursor code_of(const struct loaded *loaded, const void *inside)
{
    const struct segment *text =
        object_segment(loaded->object, (uintptr_t)inside - loaded->bias, PF_X);

    return cursor_over(loaded->bias + text->start, loaded->bias + text->end);
}

static void expect_same_row(Dwarf_Frame *frame, const struct cfi_row *row)
{
    Dwarf_Op *operations, room[3];
    size_t count;

    assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
    assert_int_equal(operations[0].atom != DW_OP_bregx, row->cfa_expression != 0);
    if (!row->cfa_expression) {
        assert_int_equal(operations[0].number, row->cfa_register);
        assert_int_equal(operations[0].number2, row->cfa_offset);
    }
    for (int number = 0; number < REGISTER_COUNT; number++) {
        assert_int_equal(dwarf_frame_register(frame, number, room, &operations, &count), 0);

        bool at_offset = count > 0 && operations[0].atom == DW_OP_call_frame_cfa &&
                         (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst));

        assert_int_equal(at_offset, row->place[number] == CFI_AT_OFFSET);
        if (at_offset)
            assert_int_equal(count == 2 ? operations[1].number : 0, (int64_t)row->operand[number]);
    }
}

static void rows_agree_with_libdw(void **state)
{
    struct loaded libc = loaded_at(libc_function("qsort"));
    struct cursor code = code_of(&libc, libc_function("qsort"));
    struct eh_tables tables = loaded_tables(&libc);
    int file = open(libc.object->path, O_RDONLY);
    Elf *elf = dwelf_elf_begin(file);
    Dwarf_CFI *reference = dwarf_getcfi_elf(elf);
    unsigned compared = 0;

    (void)state;
    for (uintptr_t pc = (uintptr_t)code.at; pc < (uintptr_t)code.end; pc += 37) {
        Dwarf_Frame *frame;
        struct cfi_row row;
        struct fde fde;
        bool covered = dwarf_cfi_addrframe(reference, pc - libc.bias, &frame) == 0;

        assert_int_equal(eh_frame_find(&tables, pc, &fde), covered);
        if (!covered)
            continue;
        assert_true(cfi_row_at(&fde, pc, &row));
        expect_same_row(frame, &row);
        free(frame);
        compared++;
    }
    assert_true(compared > 10000);
    dwarf_cfi_end(reference);
    elf_end(elf);
    close(file);
}

/* A library's tables, copied to a block of their exact size so that ASan sees any stray read. */
struct copy {
    uint8_t *bytes;
    size_t size;
    struct eh_tables tables;
    uintptr_t code_start, code_size; /* where the copy's relative pointers lead */
};

static struct copy copy_tables(void)
{
    struct library library = open_library("plain");
    struct loaded loaded = loaded_at(library.run);
    struct eh_tables tables = loaded_tables(&loaded);
    struct cursor code = code_of(&loaded, library.run);
    struct copy copy = {.size = tables.end - tables.start, .code_size = cursor_left(&code)};

    copy.bytes = memcpy(malloc(copy.size), (void *)tables.start, copy.size);

    uintptr_t shift = (uintptr_t)copy.bytes - tables.start;

    copy.tables = (struct eh_tables){tables.header + shift, tables.header_end + shift,
                                     tables.start + shift, tables.end + shift};
    copy.code_start = (uintptr_t)code.at + shift;
    return copy;
}

static void a_table_with_no_index_is_scanned(void **state)
{
    struct copy indexed = copy_tables(), bare = copy_tables();
    unsigned found = 0;

    (void)state;
    memset((void *)(bare.tables.header + 2), DW_EH_PE_omit, 2);
    for (uintptr_t offset = 0; offset < bare.code_size; offset++) {
        struct fde expected, actual;
        bool covered = eh_frame_find(&indexed.tables, indexed.code_start + offset, &expected);

        assert_int_equal(eh_frame_find(&bare.tables, bare.code_start + offset, &actual), covered);
        if (covered)
            assert_int_equal(actual.address - bare.tables.start,
                             expected.address - indexed.tables.start);
        found += covered;
    }
    assert_true(found > 500);
    free(indexed.bytes);
    free(bare.bytes);
}

static uint64_t words[64];

static struct registers plausible_registers(void)
{
    struct registers registers = {.known = ALL_REGISTERS};

    for (size_t i = 0; i < 64; i++)
        words[i] = (uintptr_t)&words[32];
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        registers.value[number] = (uintptr_t)&words[16 + number];
    return registers;
}

static void damaged_tables_are_read_within_bounds(void **state)
{
    struct copy copy = copy_tables();
    uint8_t *intact = memcpy(malloc(copy.size), copy.bytes, copy.size);
    unsigned applied = 0, refused = 0;
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        memcpy(copy.bytes, intact, copy.size);
        for (int i = 0; i <= round % 24; i++)
            copy.bytes[next_random(&seed) % copy.size] = next_random(&seed) >> (i % 2 ? 8 : 59);
        for (int i = 0; i < 8; i++) {
            uintptr_t pc = copy.code_start + next_random(&seed) % copy.code_size;
            struct registers registers = plausible_registers();
            struct cfi_row row;
            struct fde fde;

            if (eh_frame_find(&copy.tables, pc, &fde))
                ++*(cfi_row_at(&fde, pc, &row) && cfi_apply(&fde, &row, &registers, &memory)
                        ? &applied
                        : &refused);
        }
    }
    assert_true(applied > 10000 && refused > 1000);
    free(intact);
    free(copy.bytes);
}

static bool evaluate(const uint8_t *code, size_t size, uint64_t *result)
{
    struct registers registers = plausible_registers();

    return expression_evaluate(cursor_over((uintptr_t)code, (uintptr_t)code + size), &registers,
                               &memory, NULL, result);
}

#define EVALUATE(...) \
    evaluate((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}), &result)
#define EXPECT_VALUE(value, ...) \
    (assert_true(EVALUATE(__VA_ARGS__)), assert_int_equal(result, value))

static void expressions(void **state)
{
    uint64_t result;

    (void)state;
    EXPECT_VALUE(-2, DW_OP_lit5, DW_OP_lit7, DW_OP_minus);
    EXPECT_VALUE(-3, DW_OP_const1s, 0xf9, DW_OP_lit2, DW_OP_div);
    EXPECT_VALUE(-1, DW_OP_consts, 0x7e, DW_OP_lit4, DW_OP_shra);
    EXPECT_VALUE(0xfffe, DW_OP_const2u, 0xfe, 0xff, DW_OP_abs);
    EXPECT_VALUE(1, DW_OP_const1s, 0xff, DW_OP_lit0, DW_OP_lt);
    EXPECT_VALUE(2, DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot);
    EXPECT_VALUE(3, DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot, DW_OP_pick, 2);
    EXPECT_VALUE(9, DW_OP_lit9, DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_neg);
    EXPECT_VALUE((uintptr_t)&words[32] + 128, DW_OP_breg7, 8, DW_OP_deref, DW_OP_plus_uconst, 0x80,
                 1);
    assert_false(EVALUATE(DW_OP_lit1, DW_OP_lit0, DW_OP_div));
    assert_false(EVALUATE(DW_OP_lit8, DW_OP_deref));
    assert_false(EVALUATE(DW_OP_lit1, DW_OP_plus));
    assert_false(EVALUATE(DW_OP_lit1, DW_OP_skip, 0xfd, 0xff));
    assert_false(EVALUATE(DW_OP_lit1, DW_OP_skip, 0xf0, 0xff));
}

static void random_expressions_and_code_do_no_harm(void **state)
{
    unsigned evaluated = 0, traced = 0;
    uint64_t seed = 3, result;
    static uint8_t code[4096];

    (void)state;
    for (int round = 0; round < 100000; round++) {
        size_t size = 1 + round % 12;
        uint8_t *bytes = malloc(size);

        for (size_t i = 0; i < size; i++)
            bytes[i] = next_random(&seed) % (i < 2 ? 0x98 : 0x34);
        evaluated += evaluate(bytes, size, &result);
        free(bytes);
    }
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < 512; i++)
            code[2000 + i] = next_random(&seed);
        traced += rule_kind(trace_to_return((uintptr_t)&code[2200], round % 2, &memory, 200)) ==
                  RULE_TRACED;
    }
    assert_true(evaluated > 1000 && traced > 10);
}

/* Every instruction of libc: its length against Zydis, and the traced rule against the table's. */
static void decoding_and_tracing_agree_with_libc(void **state)
{
    struct loaded libc = loaded_at(libc_function("qsort"));
    struct cursor code = code_of(&libc, libc_function("qsort"));
    unsigned seen = 0, same = 0, different = 0, undecided = 0;
    ZydisDecodedInstruction expected;
    struct instruction actual;
    ZydisDecoder decoder;

    (void)state;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (; ZYAN_SUCCESS(
             ZydisDecoderDecodeInstruction(&decoder, NULL, code.at, cursor_left(&code), &expected));
         code.at += expected.length) {
        uintptr_t pc = (uintptr_t)code.at;

        assert_true(decode_at(pc, &memory, &actual));
        assert_int_equal(actual.length, expected.length);
        if (seen++ % 16 != 0 || expected.mnemonic == ZYDIS_MNEMONIC_NOP)
            continue;

        rule table = rule_for_object(&libc, pc, false, &memory);
        rule traced = trace_to_return(pc, false, &memory, 4096);

        if (rule_kind(table) != RULE_SIMPLE || rule_kind(traced) != RULE_TRACED)
            undecided++;
        else if (rule_base(table) == rule_base(traced))
            ++*(rule_offset(table) == rule_offset(traced) ? &same : &different);
    }
    print_message("%u instructions; traced: %u same, %u different, %u undecided\n", seen, same,
                  different, undecided);
    assert_true(seen > 100000 && different <= same / 1000 && undecided < same / 6);
}

static void a_torn_cache_entry_reads_as_absent(void **state)
{
    struct pair_set set = {0};
    uint64_t value;

    (void)state;
    for (uint64_t key = 1; key <= PAIR_WAYS + 1; key++)
        pair_put(&set, key, 10 * key);
    assert_false(pair_get(&set, 1, &value));
    for (uint64_t key = 2; key <= PAIR_WAYS + 1; key++) {
        assert_true(pair_get(&set, key, &value));
        assert_int_equal(value, 10 * key);
    }
    set.way[0].value = 11;
    assert_false(pair_get(&set, PAIR_WAYS + 1, &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_agree_with_libdw),
        cmocka_unit_test(a_table_with_no_index_is_scanned),
        cmocka_unit_test(damaged_tables_are_read_within_bounds),
        cmocka_unit_test(expressions),
        cmocka_unit_test(random_expressions_and_code_do_no_harm),
        cmocka_unit_test(decoding_and_tracing_agree_with_libc),
        cmocka_unit_test(a_torn_cache_entry_reads_as_absent),
    };

    unwind_init();
    elf_version(EV_CURRENT);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
