/* Annotated costs, against a model that looks at one sample at a time. */
#include "common/base/alloc.h"
#include "random_profile.h"
#include "tool/annotate/print.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <string.h>

/* Whether the row stands for this frame of this location. */
static bool row_holds(const struct listing *listing, const struct listing_row *row,
                      const struct location *location, struct frame frame, bool is_machine_code)
{
    const struct instruction *instruction = &row->instruction;

    if (frame.function != listing->function)
        return false;
    if (!is_machine_code)
        return frame.file == row->frame.file &&
               (frame.file == NONE || frame.line == row->frame.line);
    return location->object == row->cost->site.unit &&
           location->address - instruction->address < (instruction->size ? instruction->size : 1);
}

static void check_row(const struct annotation *annotation, const struct listing *listing,
                      const struct listing_row *row)
{
    const struct profile *p = annotation->selection->profile;
    uint64_t self_ns = 0, total_ns = 0;

    VEC_EACH(sample, &p->samples) {
        bool is_self = false, is_on_stack = false;
        for (uint32_t at = sample->stack; at != NONE; at = p->stacks.items[at].parent) {
            const struct location *location = &p->locations.items[p->stacks.items[at].location];
            for (uint32_t k = 0; k < location->frame_count; k++) {
                if (!row_holds(listing, row, location, p->frames.items[location->first_frame + k],
                               annotation->is_machine_code))
                    continue;
                is_on_stack = true;
                is_self |= at == sample->stack && (k == 0 || annotation->is_machine_code);
            }
        }
        self_ns += is_self ? sample->weight_ns : 0;
        total_ns += is_on_stack ? sample->weight_ns : 0;
    }
    assert_int_equal(row->cost->self.ns, self_ns);
    assert_int_equal(row->cost->total.ns, total_ns);
}

static void check_listing(const struct annotation *annotation, const struct listing *listing)
{
    size_t sites = 0;

    VEC_EACH(part, &listing->parts) {
        VEC_EACH(row, &part->rows) {
            if (!row->cost)
                continue;
            sites++;
            check_row(annotation, listing, row);
            VEC_EACH(callee, &row->cost->callees)
                assert_true(callee->total.ns <= row->cost->total.ns);
        }
    }
    assert_int_equal(sites, listing->cost->site_count);
}

static void check_text_is_plain(const struct annotation *annotation, bool all)
{
    char *text;
    size_t size;
    struct terminal terminal = {.out = open_memstream(&text, &size), .width = all ? 0 : 60};

    annotation_print(&terminal, annotation, all);
    fclose(terminal.out);
    assert_non_null(strstr(text, "Function"));
    for (size_t i = 0; i < size; i++)
        assert_true((unsigned char)text[i] >= ' ' || text[i] == '\n');
    free(text);
}

/* Moves most locations into the stored code, whose random bytes are partly no instructions. */
static void point_into_code(struct profile *p, uint64_t seed)
{
    VEC_EACH(location, &p->locations) {
        if (p->code.count == 0 || random_below(&seed, 5) == 0)
            continue;
        const struct code *code = &p->code.items[random_below(&seed, p->code.count)];
        location->object = p->functions.items[code->function].object;
        location->address = code->address + random_below(&seed, code->size);
    }
}

static void test_costs_agree_with_the_samples(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 120; seed++) {
        struct profile profile = random_profile(seed, 2 + seed % 7, 1 + seed, seed * 2);
        bool *wanted = memset(alloc_array(profile.functions.count, 1), 1, profile.functions.count);
        struct selection selection;
        struct table table = {0};
        struct error error;
        point_into_code(&profile, seed);
        assert_int_equal(selection_make(&profile, &(struct filter){0}, &selection, &error), 0);
        struct annotation annotation = {.selection = &selection, .is_machine_code = seed % 2};
        annotation_build(&annotation, wanted);
        VEC_EACH(listing, &annotation.listings)
            check_listing(&annotation, listing);
        check_text_is_plain(&annotation, seed % 3 == 0);
        annotation_tabulate(&annotation, &table);
        assert_true(table.rows.count >= annotation.sites.all.count);
        table_free(&table);
        annotation_free(&annotation);
        selection_free(&selection);
        free(wanted);
        profile_free(&profile);
    }
}

static void test_lines_end_as_compilers_count_them(void **state)
{
    static const char content[] = "\xef\xbb\xbfone\r\n\r\nt\0o\rfour\nlast";
    static const char *const lines[] = {"one", "", "t o", "four", "last"};
    struct profile profile = {0};

    (void)state;
    VEC_PUSH(&profile.files, (struct source_file){"a.c", content, sizeof content - 1, false});
    struct source_text text = source_text_open(&profile);
    for (uint32_t i = 0; i < COUNT_OF(lines); i++)
        assert_string_equal(source_line(&text, 0, i + 1), lines[i]);
    assert_null(source_line(&text, 0, 0));
    assert_null(source_line(&text, 0, COUNT_OF(lines) + 1));
    source_text_close(&text);
    profile_free(&profile);
}

static void test_instructions_read_as_objdump_has_them(void **state)
{
    static const struct {
        const char *bytes;
        size_t size;
        const char *gnu, *intel;
    } cases[] = {
        {"\x77\xfe", 2, "ja     0x1000", "ja     0x1000"},
        {"\xff\xd0", 2, "call   *%rax", "call   rax"},
        {"\x48\x98", 2, "cltq", "cdqe"},
        {"\x0f\xb6\x07", 3, "movzbl (%rdi), %eax", "movzx  eax, byte ptr [rdi]"},
        {"\xf0\xff\x07", 3, "lock incl (%rdi)", "lock inc dword ptr [rdi]"},
        {"\xf2\x0f\x10\x07", 4, "movsd  (%rdi), %xmm0", "movsd  xmm0, qword ptr [rdi]"},
        {"\xde\xe9", 2, "fsubrp %st0, %st1", "fsubp  st1, st0"},
        {"\xe8", 1, "(bad)", "(bad)"},
    };
    struct instruction instruction;
    char text[ISA_TEXT_SIZE];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        isa_decode((const uint8_t *)cases[i].bytes, cases[i].size, 0x1000, &instruction);
        assert_int_equal(instruction.size, cases[i].size);
        isa_format(&instruction, ISA_SYNTAX_GNU, text);
        assert_string_equal(text, cases[i].gnu);
        isa_format(&instruction, ISA_SYNTAX_INTEL, text);
        assert_string_equal(text, cases[i].intel);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_costs_agree_with_the_samples),
        cmocka_unit_test(test_lines_end_as_compilers_count_them),
        cmocka_unit_test(test_instructions_read_as_objdump_has_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
