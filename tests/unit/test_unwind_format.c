/* All that the format of .eh_frame allows, in tables written here: compilers use little of it. */
#include "runtime/unwind/cfi.h"
#include "runtime/unwind/expression.h"
#include "unwind/support.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CODE = 0x1000, CODE_BYTES = 0x4000, TABLE_BYTES = 2048 };

/* An ELF file for libdw, with the table as its only section. */
static struct image {
    Elf64_Ehdr elf;
    Elf64_Shdr sections[3];
    char names[16];
    uint8_t table[TABLE_BYTES];
} image;

static uint8_t *end;
static uint64_t seed;

static unsigned pick(unsigned count)
{
    return (uint32_t)next_random(&seed) % count;
}

static void put(uint64_t value, size_t size)
{
    end = mempcpy(end, &value, size);
}

static void put_leb(int64_t value)
{
    for (; value < -64 || value > 63; value >>= 7)
        put(value | 0x80, 1);
    put(value & 0x7f, 1);
}

static void put_number(uint64_t value, uint8_t encoding)
{
    static const uint8_t sizes[] = {8, 0, 2, 4, 8};

    if (sizes[encoding & 7])
        put(value, sizes[encoding & 7]);
    else
        put_leb((int64_t)value);
}

static void put_pointer(uint64_t address, uint8_t encoding)
{
    while (encoding == DW_EH_PE_aligned && (uintptr_t)end % 8)
        put(0xff, 1);
    put_number(address - ((encoding & 0x70) == DW_EH_PE_pcrel ? (uintptr_t)end : 0), encoding);
}

struct form {
    const char *letters;
    uint8_t version, encoding, personality, return_column;
    bool is_long;
};

static uint8_t *begin_entry(const struct form *form)
{
    if (form->is_long)
        put(UINT32_MAX, 4);
    put(0, form->is_long ? 8 : 4);
    return end;
}

static void end_entry(const struct form *form, uint8_t *body)
{
    size_t size = end - body, width = form->is_long ? 8 : 4;

    memcpy(body - width, &size, width);
}

static void put_augmentation(const struct form *form)
{
    uint8_t *length = end++;

    for (const char *letter = form->letters + 1; *letter; letter++) {
        if (*letter != 'S')
            put(*letter == 'R' ? form->encoding : form->personality, 1);
        if (*letter == 'P' && form->personality != DW_EH_PE_omit)
            put_pointer(0x1234, form->personality);
    }
    *length = end - length - 1;
}

/* Writes a CIE and the start of an FDE, and returns the FDE's body. */
static uint8_t *begin_table(const struct form *form, uintptr_t code, uint8_t **entry)
{
    end = image.table;
    uint8_t *body = begin_entry(form);
    put(0, 4);
    put(form->version, 1);
    end = (uint8_t *)stpcpy((char *)end, form->letters) + 1;
    if (form->version == 4)
        put(8, 2);
    put_leb(2);
    put_leb(-8);
    put(form->return_column, 1);
    if (*form->letters)
        put_augmentation(form);
    put(DW_CFA_def_cfa | RSP << 8 | 8 << 16, 3);
    for (unsigned number = 0; number < RIP; number++)
        put(DW_CFA_same_value | number << 8, 2);
    put((DW_CFA_offset + form->return_column) | 1 << 8, 2);
    end_entry(form, body);

    *entry = end;
    body = begin_entry(form);
    put(body - image.table, 4);
    put_pointer(code, form->encoding);
    put_number(CODE_BYTES, form->encoding);
    if (*form->letters)
        put(2 | 0xffff << 8, 3); /* data that mean nothing to a walk */
    return body;
}

static bool parse(const uint8_t *entry, struct fde *fde)
{
    struct eh_tables tables = {.start = (uintptr_t)image.table, .end = (uintptr_t)end};

    return eh_frame_parse(&tables, (uintptr_t)entry, fde);
}

static void expect_readable(struct form form)
{
    uintptr_t code =
        (form.encoding & 0x70) == DW_EH_PE_pcrel ? (uintptr_t)image.table + CODE : CODE;
    uint8_t *entry, *body = begin_table(&form, code, &entry);
    struct cfi_row row;
    struct fde fde;

    put(DW_CFA_set_loc, 1);
    put_pointer(code + 10, form.encoding);
    put(DW_CFA_def_cfa_offset | 24 << 8, 2);
    end_entry(&form, body);
    assert_true(parse(entry, &fde));
    assert_true(fde.code_start == code && fde.code_size == CODE_BYTES);
    assert_int_equal(fde.is_signal_frame, strchr(form.letters, 'S') != NULL);
    for (unsigned offset = 9; offset <= 10; offset++) {
        assert_true(cfi_row_at(&fde, code + offset, &row));
        assert_int_equal(row.cfa_offset, offset == 9 ? 8 : 24);
        assert_true(row.place[RIP] == CFI_AT_OFFSET && row.operand[RIP] == -8);
    }
}

static void every_encoding_version_and_length(void **state)
{
    static const uint8_t formats[] = {0, 1, 2, 3, 4, 8, 9, 10, 11, 12}, versions[] = {1, 3, 4};

    (void)state;
    for (size_t i = 0; i < sizeof formats * 12; i++) {
        uint8_t encoding = formats[i / 12] | (i % 2 ? DW_EH_PE_pcrel : 0);
        expect_readable((struct form){"zPLR", versions[i / 2 % 3], encoding,
                                      encoding | DW_EH_PE_indirect, RIP, i / 6 % 2});
    }
    expect_readable((struct form){"zR", 1, DW_EH_PE_aligned, 0, RIP, false});
}

static void every_augmentation(void **state)
{
    static const char *const letters[] = {"zRS", "zSR", "zRLP", "zLRP", "zRX", "zRXPS"};
    struct form unplaced = {"zXR", 1, DW_EH_PE_udata4, 0, RIP, false};
    uint8_t *entry;
    struct fde fde;

    (void)state;
    for (size_t i = 0; i < sizeof letters / sizeof *letters; i++)
        expect_readable((struct form){letters[i], 1, DW_EH_PE_udata4, 0, RIP, false});
    expect_readable((struct form){"", 1, DW_EH_PE_absptr, 0, RIP, false});
    expect_readable((struct form){"zPR", 1, DW_EH_PE_udata4, DW_EH_PE_aligned, RIP, false});
    expect_readable((struct form){"zPR", 1, DW_EH_PE_udata4, DW_EH_PE_omit, RIP, false});
    expect_readable((struct form){"zR", 1, DW_EH_PE_udata4, 0, RCX, false});
    end_entry(&unplaced, begin_table(&unplaced, CODE, &entry));
    assert_false(parse(entry, &fde));
}

/* Operands: r a register, u and s numbers, e an expression, and a digit that many bytes. */
static const struct {
    uint8_t opcode;
    const char *operands;
} instructions[] = {
    {DW_CFA_nop, ""},
    {DW_CFA_advance_loc + 3, ""},
    {DW_CFA_advance_loc1, "1"},
    {DW_CFA_advance_loc2, "2"},
    {DW_CFA_advance_loc4, "4"},
    {DW_CFA_offset + RBX, "u"},
    {DW_CFA_restore + RBX, ""},
    {DW_CFA_offset_extended, "ru"},
    {DW_CFA_offset_extended_sf, "rs"},
    {DW_CFA_restore_extended, "r"},
    {DW_CFA_undefined, "r"},
    {DW_CFA_same_value, "r"},
    {DW_CFA_register, "rr"},
    {DW_CFA_val_offset, "ru"},
    {DW_CFA_val_offset_sf, "rs"},
    {DW_CFA_expression, "re"},
    {DW_CFA_val_expression, "re"},
    {DW_CFA_def_cfa, "ru"},
    {DW_CFA_def_cfa_sf, "rs"},
    {DW_CFA_def_cfa_register, "r"},
    {DW_CFA_def_cfa_offset, "u"},
    {DW_CFA_def_cfa_offset_sf, "s"},
    {DW_CFA_GNU_args_size, "u"},
    {DW_CFA_GNU_negative_offset_extended, "ru"},
};

static void put_instruction(void)
{
    size_t index = pick(sizeof instructions / sizeof *instructions);

    put(instructions[index].opcode, 1);
    for (const char *operand = instructions[index].operands; *operand; operand++) {
        if (*operand == 'r')
            put_leb(pick(REGISTER_COUNT + 2));
        else if (*operand == 'u' || *operand == 's')
            put_leb((int)pick(300) - (*operand == 's' ? 150 : 0));
        else if (*operand == 'e')
            put(1 | DW_OP_dup << 8, 2);
        else
            put(pick(4), *operand - '0');
    }
}

static Elf *open_image(void)
{
    image.elf = (Elf64_Ehdr){{0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                             .e_type = ET_EXEC,
                             .e_machine = EM_X86_64,
                             .e_version = EV_CURRENT,
                             .e_shoff = offsetof(struct image, sections),
                             .e_shentsize = sizeof(Elf64_Shdr),
                             .e_shnum = 3,
                             .e_shstrndx = 1};
    image.sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                     .sh_offset = offsetof(struct image, names),
                                     .sh_size = sizeof image.names};
    image.sections[2] = (Elf64_Shdr){.sh_name = 1,
                                     .sh_type = SHT_PROGBITS,
                                     .sh_offset = offsetof(struct image, table),
                                     .sh_size = end - image.table};
    strcpy(image.names + 1, ".eh_frame");
    return elf_memory((char *)&image, sizeof image);
}

static void expect_same_place(Dwarf_Frame *frame, const struct cfi_row *row, int number)
{
    Dwarf_Op *steps, room[3];
    size_t count;
    enum cfi_place place;
    int64_t operand = row->operand[number];

    assert_int_equal(dwarf_frame_register(frame, number, room, &steps, &count), 0);
    bool is_value = count > 0 && steps[count - 1].atom == DW_OP_stack_value;
    count -= is_value;
    if (count == 0) {
        place = steps ? CFI_UNDEFINED : CFI_UNCHANGED;
    } else if (steps[0].atom == DW_OP_regx) {
        place = CFI_IN_REGISTER;
        operand = (int64_t)steps[0].number;
    } else if (steps[count - 1].atom == DW_OP_dup) {
        place = is_value ? CFI_IS_EXPRESSION : CFI_AT_EXPRESSION;
    } else {
        place = is_value ? CFI_IS_OFFSET : CFI_AT_OFFSET;
        operand = count == 2 ? (int64_t)steps[1].number : 0;
    }
    assert_int_equal(row->place[number], place);
    assert_int_equal((int64_t)row->operand[number], operand);
}

static void expect_same_row(Dwarf_CFI *reference, const struct fde *fde, uintptr_t pc)
{
    Dwarf_Frame *frame;
    Dwarf_Op *cfa;
    struct cfi_row row;
    size_t count;

    assert_int_equal(dwarf_cfi_addrframe(reference, pc, &frame), 0);
    assert_true(cfi_row_at(fde, pc, &row));
    assert_int_equal(dwarf_frame_cfa(frame, &cfa, &count), 0);
    assert_int_equal(row.cfa_register, cfa->number < REGISTER_COUNT ? cfa->number : REGISTER_COUNT);
    assert_int_equal(row.cfa_offset, cfa->number2);
    for (int number = 0; number < REGISTER_COUNT; number++)
        expect_same_place(frame, &row, number);
    free(frame);
}

static void random_programs_agree_with_libdw(void **state)
{
    const struct form form = {"zR", 1, DW_EH_PE_udata4, 0, RIP, false};

    (void)state;
    for (int round = 0; round < 500; round++) {
        uint8_t *entry, *body = begin_table(&form, CODE, &entry);
        struct fde fde;

        for (int i = 0, depth = 0; i < 120; i++) {
            int change = pick(3) ? 0 : depth > 0 && pick(2) ? -1 : 1;
            if (change)
                put(change > 0 ? DW_CFA_remember_state : DW_CFA_restore_state, 1);
            else
                put_instruction();
            depth += change;
        }
        end_entry(&form, body);
        Elf *elf = open_image();
        Dwarf_CFI *reference = dwarf_getcfi_elf(elf);
        assert_true(reference && parse(entry, &fde));
        for (uintptr_t pc = CODE; pc < CODE + 60; pc += 3)
            expect_same_row(reference, &fde, pc);
        dwarf_cfi_end(reference);
        elf_end(elf);
    }
}

static void a_short_load_may_end_a_mapping(void **state)
{
    uint8_t *pages = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct registers registers = {.value[RAX] = (uintptr_t)pages + 4094, .known = 1 << RAX};
    uint8_t code[] = {DW_OP_breg0, 0, DW_OP_deref_size, 2};
    struct cursor all = cursor_over((uintptr_t)code, (uintptr_t)code + sizeof code);
    struct memory memory = {0};
    uint64_t value;

    (void)state;
    assert_int_equal(mprotect(pages, 4096, PROT_READ | PROT_WRITE), 0);
    memcpy(pages + 4093, (uint8_t[]){1, 2, 3}, 3);
    assert_true(expression_evaluate(all, &registers, &memory, NULL, &value));
    assert_int_equal(value, 0x302);
    code[3] = 3;
    assert_false(expression_evaluate(all, &registers, &memory, NULL, &value));
    munmap(pages, 8192);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_version_and_length),
        cmocka_unit_test(every_augmentation),
        cmocka_unit_test(random_programs_agree_with_libdw),
        cmocka_unit_test(a_short_load_may_end_a_mapping),
    };

    elf_version(EV_CURRENT);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
