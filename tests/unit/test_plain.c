/* Users' text on its way to a terminal: decoding, spelling out, measuring and cutting. */
#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "random_profile.h"
#include "tool/render/fit.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <iconv.h>
#include <string.h>

static void known_text_is_spelled(void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"ns::f<int>(a, b)", "ns::f<int>(a, b)"},
        {"a\nb\tc\r", "a\\nb\\tc\\x0d"},
        {"\033[2J\x7f", "\\x1b[2J\\x7f"},
        {"caf\xc3\xa9 \xf0\x9f\x94\xa5", "caf\xc3\xa9 \xf0\x9f\x94\xa5"},
        {"caf\xe9", "caf\xc3\xa9"},                   /* Latin-1 */
        {"\x9b \xc2\x9b", "\\x9b \\x9b"},             /* an escape in one character */
        {"\xc0\x9b", "\xc3\x80\\x9b"},                /* an overlong escape */
        {"\xed\xa0\xa1", "\xc3\xad\xc2\xa0\xc2\xa1"}, /* a surrogate */
        {"\xe2\x80\xa8", "\\u2028"},
        {"\xe2\x82", "\xc3\xa2\\x82"}, /* cut short */
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *plain = plain_copy(cases[i][0], strlen(cases[i][0]));
        assert_string_equal(plain, cases[i][1]);
        free(plain);
    }
}

static void only_write_lines_keeps_newlines(void **state)
{
    char text[64] = "";
    FILE *out = fmemopen(text, sizeof text, "w");

    (void)state;
    plain_write(out, "a\nb ");
    plain_write_lines(out, "c\a\n\nd\n");
    fclose(out);
    assert_string_equal(text, "a\\nb c\\x07\n\nd\n");
}

static void every_character_survives_encoding(void **state)
{
    (void)state;
    for (uint32_t character = 0; character <= 0x10ffff; character++) {
        char bytes[4];
        uint32_t read;
        size_t length = plain_encode(character, bytes);
        bool is_surrogate = character >= 0xd800 && character <= 0xdfff;

        assert_int_equal(plain_decode(bytes, length, &read), is_surrogate ? 1 : length);
        assert_true(is_surrogate || read == character);
    }
}

/* By the C library's own decoder. */
static void assert_printable_utf8(iconv_t decoder, char *text)
{
    uint32_t characters[512];
    char *out = (char *)characters;
    size_t left = strlen(text), room = sizeof characters;

    assert_int_equal(iconv(decoder, &text, &left, &out, &room), 0);
    for (size_t i = 0; i < (sizeof characters - room) / sizeof *characters; i++)
        assert_true(characters[i] >= 0xa0 || (characters[i] >= ' ' && characters[i] <= '~'));
}

static void any_bytes_come_out_printable_and_can_be_cut(void **state)
{
    static void (*const cuts[])(char *, size_t) = {fit_cut_end, fit_cut_name};
    static const char *const parts[] = {"<", ">", "\xe6\x97\xa5", "\xcc\x81", "\xe2\x80", "ab"};
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        char bytes[64], *end = bytes;
        for (uint32_t i = random_below(&seed, 20); i > 0; i--) {
            if (random_below(&seed, 3))
                end = stpcpy(end, parts[random_below(&seed, COUNT_OF(parts))]);
            else
                *end++ = (char)random_bits(&seed);
        }
        char *plain = plain_copy(bytes, (size_t)(end - bytes));
        size_t width = random_below(&seed, 30);

        assert_printable_utf8(decoder, plain);
        cuts[round % 2](plain, width);
        assert_printable_utf8(decoder, plain);
        assert_true(fit_width(plain) <= width);
        free(plain);
    }
    iconv_close(decoder);
}

static void names_give_up_their_least_telling_parts_first(void **state)
{
    static const struct {
        const char *name;
        size_t width;
        const char *cut;
    } cases[] = {
        {"md::pair::LennardJones::compute", 31, "md::pair::LennardJones::compute"},
        {"md::pair::LennardJones::compute", 30, "pair::LennardJones::compute"},
        {"md::pair::LennardJones::compute", 26, "LennardJones::compute"},
        {"md::pair::LennardJones::compute", 18, "Lennard..::compute"},
        {"md::pair::LennardJones::compute", 10, "compute"},
        {"md::(anonymous namespace)::relax", 20, "md::relax"},
        {"held by md::Pool::take", 20, "held by Pool::take"},
        {"solver::main::{lambda:42}", 20, "main::{lambda:42}"},
        {"thread_pool_test.cpp:45", 15, "thread_poo..:45"},
        {"_json.cpython-311-x86_64-linux-gnu.so+0x4c40", 20, "_json.cpyth..+0x4c40"},
        {"/sys/devices/system/cpu/online", 20, "/sys..tem/cpu/online"},
        {"libopenblas.so.0+0x19ec986", 15, "lib..+0x19ec986"},
        {"__memset_avx512_unaligned_erms", 22, "__memset_avx512.._erms"},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char name[64];

        snprintf(name, sizeof name, "%s", cases[i].name);
        fit_cut_name(name, cases[i].width);
        assert_string_equal(name, cases[i].cut);
    }
}

static void cuts_keep_what_tells_names_apart(void **state)
{
    char name[] = "std::vector<std::pair<int, int>>::push_back", path[] = "long_file_name.c:12";
    char operator[] = "geometry::operator<", command[] = "make all install";

    (void)state;
    fit_cut_name(name, 30);
    assert_string_equal(name, "std::vector<..>::push_back");
    fit_cut_name(name, 20);
    assert_string_equal(name, "vector::push_back");
    fit_cut_name(operator, 17);
    assert_string_equal(operator, "geom..::operator<");
    fit_cut_name(path, 11);
    assert_string_equal(path, "long_f..:12");
    fit_cut_end(command, 10);
    assert_string_equal(command, "make all..");
    assert_int_equal(fit_width("\xe6\x97\xa5o\xcc\x81"), 3); /* a wide one, and an accent */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_text_is_spelled),
        cmocka_unit_test(only_write_lines_keeps_newlines),
        cmocka_unit_test(every_character_survives_encoding),
        cmocka_unit_test(any_bytes_come_out_printable_and_can_be_cut),
        cmocka_unit_test(names_give_up_their_least_telling_parts_first),
        cmocka_unit_test(cuts_keep_what_tells_names_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
