#include "common/base/alloc.h"
#include "skip.h"
#include "tool/ingest/symbols/catalog.h"
#include "tool/ingest/symbols/cxx_names.h"
#include "tool/ingest/symbols/names.h"
#include "tool/ingest/symbols/spans.h"
#include "tool/ingest/symbols/symbols.h"

#include <dlfcn.h>
#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/auxv.h>

#include <cmocka.h>

enum { SPACE = 64, MOST_SPANS = 12 };

/* The naive model: the last of the spans that hold the address, in the promised order. */
static const struct span *winner(const struct span *spans, size_t count, uint64_t address)
{
    const struct span *best = NULL;

    for (const struct span *span = spans; span < spans + count; span++)
        if (span->low <= address && address < span->high &&
            (!best || span->low > best->low ||
             (span->low == best->low && span->high <= best->high)))
            best = span;
    return best;
}

static void spans_agree_with_a_naive_model(void **state)
{
    (void)state;
    srandom(1);
    for (int round = 0; round < 2000; round++) {
        struct span given[MOST_SPANS];
        struct spans spans = {0};
        uint32_t count = random() % MOST_SPANS;
        for (uint32_t i = 0; i < count; i++) {
            given[i] = (struct span){random() % SPACE, random() % SPACE, i};
            spans_add(&spans, given[i].low, given[i].high, i);
        }
        spans_finish(&spans);
        for (uint64_t address = 0; address < SPACE; address++) {
            const struct span *wanted = winner(given, count, address);
            const struct span *found = spans_find(&spans, address);
            assert_int_equal(found ? found->value : NONE, wanted ? wanted->value : NONE);
            struct span same = {.high = SPACE};
            spans_narrow(&spans, address, &same);
            assert_in_range(address, same.low, same.high - 1);
            for (uint64_t other = same.low; other < same.high; other++)
                assert_ptr_equal(winner(given, count, other), wanted);
        }
        spans_free(&spans);
    }
}

static void symbols_get_readable_names(void **state)
{
    static const char *const cases[][2] = {
        {"relax.constprop.0.isra.0", "relax"},
        {"relax.part.0.cold", "relax"},
        {"relax.lto_priv.3", "relax"},
        {"relax.llvm.1234567", "relax"},
        {"nested.2", "nested"},
        {"runtime.partition", "runtime.partition"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"__GI__IO_file_xsputn", "_IO_file_xsputn"},
        {"__solver_MOD_relax", "solver::relax"},
        {"__solver_MOD_relax._omp_fn.1", "solver::relax::{OpenMP#2}"},
        {"MAIN__", "MAIN"},
        {".omp_outlined..3", "{OpenMP}"},
        {"_ZN2ns4Grid4stepEi._omp_fn.0", "ns::Grid::step::{OpenMP#1}"},
        {"_ZNK2ns4Grid4stepEi.cold", "ns::Grid::step"},
        {"_ZN12_GLOBAL__N_14workEv", "work"},
        {"_Z3sumIdET_PKS0_m", "sum<double>"},
        {"_Z4nameB5cxx11v", "name"},
        {"_ZZ4mainENKUliE0_clEi", "main::{lambda#2}"},
        {"_ZZ4mainENK3$_0clEv", "main::{lambda#1}"},
        {"_ZNSt6vectorIdSaIdEEixEm", "std::vector<double, ...>::operator[]"},
        {"_ZlsIiER1SS1_T_", "operator<< <int>"},
        {"_ZNK1SltERKS_", "S::operator<"},
        {"_ZNK1ScvPKcEv", "S::operator char const*"},
        {"_Znam", "operator new[]"},
        {"_ZN1SD2Ev", "S::~S"},
        {"_ZThn8_N1S3runEv", "non-virtual thunk to S::run"},
        {"_Z4pickIiEPFvT_Ev", "pick<int>"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_ZN44_$LT$r..G$LT$u64$C$_$GT$$u20$as$u20$r..S$GT$4step17h2735a6497d37305fE",
         "r::G<u64,_>::step"},
        {"_ZN4core3num21_$LT$impl$u20$u64$GT$3pow17h0123456789abcdefE", "u64::pow"},
        {"_RNvXCs6GmmlP4bgsG_1rINtB2_1GyKj3_ENtB2_1S4stepB2_.llvm.7", "r::G<u64, 3>::step"},
        {"_RNCNvC1r4mains_0", "r::main::{closure#1}"},
        {"_RINvC1r3sumRShTlbEE", "r::sum<&[u8], (i32, bool)>"},
        {"_RNvB_1f", "_RNvB_1f"},
        {"_RINGBUFFER", "_RINGBUFFER"},
        {"_Znonsense", "_Znonsense"},
    };
    struct arena arena = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(names_of_symbol(&arena, cases[i][0], 0).name, cases[i][1]);
    struct names names = names_of_symbol(&arena, "_ZZ4mainENKUliE0_clEi.isra.0", 42);
    assert_string_equal(names.name, "main::{lambda:42}");
    assert_string_equal(names.full_name, "main::{lambda(int)#2}::operator()(int) const");
    assert_string_equal(names.symbol_name, "_ZZ4mainENKUliE0_clEi");
    arena_free(&arena);
}

static void any_text_gets_a_name(void **state)
{
    static const char *const parts[] = {"<",         ">",        "(", ")",    "{",        "}",
                                        "[",         "]",        " ", ",",    "::",       "*",
                                        "$_",        "abc",      ".", "_Z",   "operator", "{lambda",
                                        "._omp_fn.", "__a_MOD_", "@", ".cold"};

    (void)state;
    srandom(2);
    for (int round = 0; round < 20000; round++) {
        struct arena arena = {0};
        const char *text = "";
        for (long count = 1 + random() % 8; count > 0; count--)
            text = arena_format(&arena, "%s%s", text, parts[random() % COUNT_OF(parts)]);
        char *exact = alloc_string(text); /* so that ASan sees a read beyond its end */
        assert_true(*cxx_short_name(&arena, exact, 7));
        assert_true(*names_of_symbol(&arena, exact, 0).name);
        free(exact);
        arena_free(&arena);
    }
}

static void any_damage_to_a_rust_symbol_gets_a_name(void **state)
{
    static const char *const symbols[] = {
        "_RNvXCs6GmmlP4bgsG_1rINtB2_1GFUKCRL0_hEyDNtB2_1Sp4ItemAlj3_EL_Kb1_ENtB2_1S4stepB2_",
        "_ZN1a44_$LT$impl$u20$a..B$u20$for$u20$$RF$r..ST$GT$4step17h2735a6497d37305fE"};

    (void)state;
    srandom(3);
    for (int round = 0; round < 20000; round++) {
        struct arena arena = {0};
        const char *whole = symbols[round % 2];
        size_t length = strlen(whole);
        char *text = alloc_format("%.*s", (int)(length - random() % 3 * (random() % 30)), whole);

        for (int i = 0; i < 2; i++)
            text[3 + random() % (strlen(text) - 3)] = whole[random() % length];
        assert_true(*names_of_symbol(&arena, text, 0).name);
        free(text);
        arena_free(&arena);
    }
}

static void spellings_of_a_path_are_one_file(void **state)
{
    static const char *const cases[][3] = {
        {"/no/build", "../src/./a.c", "/no/src/a.c"},
        {"/other", "/no//src/a.c", "/no/src/a.c"},
        {"./io", "./io/read.c", "io/read.c"},
        {"./nptl", "../io/read.c", "io/read.c"},
        {NULL, "../../a.c", "../../a.c"},
    };
    struct profile profile = {0};
    struct catalog catalog = {.profile = &profile};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t file = catalog_file(&catalog, cases[i][0], cases[i][1]);
        assert_string_equal(profile.files.items[file].path, cases[i][2]);
    }
    assert_int_equal(profile.files.count, 3);
    catalog_free(&catalog);
    profile_free(&profile);
}

static void the_vdso_is_read_from_its_image(void **state)
{
    const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    struct profile profile = {0};

    (void)state;
    if (!image || !vdso) {
        skip_because("the kernel maps no vDSO");
        return;
    }
    uint64_t address = (uintptr_t)dlsym(vdso, "__vdso_clock_gettime") - (uintptr_t)image;
    struct object_origin origins[2] = {
        {.image = image, .image_size = image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr)}};
    VEC_PUSH(&profile.objects, (struct object){"[vdso]", "[vdso]", "", OBJECT_MISSING});
    VEC_PUSH(&profile.objects, (struct object){"[jit]", "[jit]", "", OBJECT_NO_FILE});
    VEC_PUSH(&profile.locations, (struct location){.address = address});
    symbols_resolve(&profile, origins, &(struct symbols_options){0});
    assert_string_equal(profile.functions.items[profile.frames.items[0].function].name,
                        "clock_gettime");
    assert_int_equal(profile.objects.items[1].state, OBJECT_NO_FILE);
    assert_int_equal(profile.notes.count, 0);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_agree_with_a_naive_model),
        cmocka_unit_test(symbols_get_readable_names),
        cmocka_unit_test(any_text_gets_a_name),
        cmocka_unit_test(any_damage_to_a_rust_symbol_gets_a_name),
        cmocka_unit_test(spellings_of_a_path_are_one_file),
        cmocka_unit_test(the_vdso_is_read_from_its_image),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
