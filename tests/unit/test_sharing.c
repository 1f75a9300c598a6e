/* Which source text a result keeps. */
#include "common/base/alloc.h"
#include "tool/result/sharing.h"
#include "tool/result/source_lines.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <string.h>

/* In `text`, what must be kept stands between two `%`; `@` marks the line of the definition, and
 * each `$` a line with a cost. */
static const struct example {
    const char *path, *name, *text;
} examples[] = {
    {"a.c", "f", "int k = 1;\n%@int f(void)\n{\n\n  $g();\n}%\nint h(void) { return 2; }\n"},
    {"a.c", "f", "int k = 1; int e() { f(); } %@$void f() { g(); }% int h() { f(); } // of h\n"},
    {"a.c", "f",
     "%@void f() { // }\r\n$puts(\"\\\"}\"); /* }\r\n} */ g('}', 1'000); {\r\n }\r\n  }%\r\nint "
     "k;"},
    {"a.c", "f",
     "%@void f() {\n#ifdef A\n  if (a) {\n#else\n  if (b) {\n#endif\n  $}\n  }%\nint k;\n"},
    {"a.c", "f", "%@void f() {\n#if 0\n  {\n#endif\n#define E }\n  $g();\n  }%\nint k;\n"},
    {"a.c", "f",
     "%@void f() {\n  for (;;) {\n    $g();\n  END_LOOP\n}%\nint k;\nvoid h() {\n}\n}\n"},
    {"a.c", "f", "%@$DEFINE(f)%\nchar *k = \"x\";\n"},
    {"a.c", "f", "%@$DEFINE(f)%\nint h() {\n  return 2;\n}\n"},
    {"a.c", "f", "%@void f() {%\n  a();\n%  $g();%\nchar *k;\n"},
    {"a.cpp", "A::A", "%@A::A(B b = {})\n  : x{1}, y{2}\n{\n  $g(R\"x(})\")x\");\n}%\nint k;\n"},
    {"a.cpp", "A<int>::f<char>", "struct A { int k = 1; %@$int f() { return k; }% };\n"},
    {"a.cpp", "e::{lambda:2}", "int k;\n%@sort(a, [](int a) {\n  $return a;\n});%\nint j;\n"},
    {"a.cpp", "_GLOBAL__sub_I_k", "$string k = g();\nstring j = \"x\";\n@$int last;\n"},
    {"a.cpp", "A::A", "%@$struct A : B {%\n  int h() { return 2; }\n};\n"},
    {"a.c", "f", "int e() { if (f()) { k(); } } %@$int f() { g(); }%\n"},
    {"a.c", "e::{OpenMP:1}", "%@#pragma omp parallel for\nfor (;;)\n  $g();%\nk = 1;\n"},
    {"a.rs", "m::f",
     "%@fn f<'a>(s: &'a str) -> [u8; 4] {\n  $g(r#\"}\"\"#, '{');\n}%\nconst K: u8 = 1;\n"},
    {"a.go", "main.f", "%@func f() interface{} {\n\t$g(`}`)\n}%\nvar k = 1\n"},
    {"a.f90", "f",
     "%@subroutine f\ninterface\nsubroutine g\nend subroutine\nend interface\n$do i = 1, 2\nend "
     "do\nendfile 7\n  END SUBROUTINE f%\nsubroutine h\nend\n"},
    {"a.F90", "p", "%@program p\n$call g\ncontains%\nsubroutine h\nend subroutine\nend ! of p\n"},
    {"a.S", "f", "%@f:%\n  nop\n%$  ret%\nk: .asciz \"{};\"\n"},
};

static void add_frame(struct profile *profile, uint32_t line)
{
    VEC_PUSH(&profile->frames, (struct frame){0, 0, line});
}

/* Also gives, as `expected`, the kept characters other than white space. */
static struct profile profile_of(const struct example *example, char *expected)
{
    struct profile profile = {0};
    struct function function = {.name = example->name};
    char *content = arena_alloc(&profile.text, strlen(example->text) + 1), *out = content;
    uint32_t line = 1;
    bool is_kept = false;

    for (const char *next = example->text; *next; line += *next++ == '\n') {
        is_kept ^= *next == '%';
        function.line = *next == '@' ? line : function.line;
        if (*next == '$')
            add_frame(&profile, line);
        if (!strchr("%@$", *next))
            *out++ = *next;
        if (is_kept && !strchr("%@$\r\n", *next))
            *expected++ = *next;
    }
    VEC_PUSH(&profile.functions, function);
    VEC_PUSH(&profile.files, (struct source_file){example->path, content, strlen(content), false});
    return profile;
}

static void assert_holds(const struct source_file *file, const char *expected)
{
    char *found = alloc_array(file->size + 1, 1), *out = found;

    for (size_t i = 0; i < file->size; i++)
        if (file->content[i] && file->content[i] != '\n')
            *out++ = file->content[i];
    assert_string_equal(found, expected);
    free(found);
}

static void only_a_function_with_costs_is_kept(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        char expected[512] = "";
        struct profile profile = profile_of(&examples[i], expected);

        for (int round = 0; round < 2; round++) {
            sharing_trim_source(&profile);
            assert_holds(profile.files.items, expected);
        }
        profile_free(&profile);
    }
}

static void any_cut_of_a_file_is_safe(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        for (size_t size = 0; size < strlen(examples[i].text); size++) {
            char expected[512] = "";
            struct profile profile = profile_of(&examples[i], expected);
            struct source_file *file = profile.files.items;

            file->size = size < file->size ? size : file->size;
            char *exact = memcpy(alloc_array(file->size, 1), file->content, file->size);
            file->content = exact;
            sharing_trim_source(&profile);
            assert_true(file->size <= 2 * size);
            free(exact);
            profile_free(&profile);
        }
    }
}

#define FILE_OF(text) ((struct source_file){"a.c", (text), sizeof(text) - 1, false})

static void parts_complete_each_other_unless_they_differ(void **state)
{
    static const char both[] = "a();b();\n\0\n\nc();\n";
    struct source_file file = FILE_OF("a();\n");
    struct arena arena = {0};

    (void)state;
    source_text_complete(&file, &FILE_OF("\0\0\0\0b();\n\0\n\nc();\n"), &arena);
    source_text_complete(&file, &FILE_OF("x();\ny();\n"), &arena);
    assert_int_equal(file.size, sizeof both - 1);
    assert_memory_equal(file.content, both, file.size);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_function_with_costs_is_kept),
        cmocka_unit_test(any_cut_of_a_file_is_safe),
        cmocka_unit_test(parts_complete_each_other_unless_they_differ),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
