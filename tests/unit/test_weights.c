/* Assembly with known counts, both decoded and run through the translator. */
#include "common/isa/measures.h"
#include "exact/exact.h"
#include "skip.h"

#include <cpuid.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdio.h>

enum feature { BASE, SSE4, AVX, AVX2, FMA3, FMA4, AVX512, BF16, FP16, XEON_PHI, AMD_3DNOW };

/* Setups. */
#define X87_STACK "fld1; fld1"
#define K(number, bits) "movabs $" #bits ", %rax; kmovq %rax, %k" #number
#define SIGNS(number, words) "jmp 9f; 8: .long " words "; 9: vmovups 8b(%rip), %ymm" #number
#define ALL_SIGNS(number) SIGNS(number, "-1,-1,-1,-1,-1,-1,-1,-1")

/* Counts. */
#define IS(kind, count) [COUNT_##kind] = (count)
#define NOTHING IS(INSTRUCTIONS, 1)
#define LOADS(count, bytes) IS(LOADS, count), IS(LOADED_BYTES, bytes)
#define STORES(count, bytes) IS(STORES, count), IS(STORED_BYTES, bytes)
#define LOAD(bytes) LOADS(1, bytes)
#define STORE(bytes) STORES(1, bytes)
#define BRANCHES(all, taken) IS(CONDITIONAL_BRANCHES, all), IS(TAKEN_BRANCHES, taken)
#define INDIRECT IS(INDIRECT_BRANCHES, 1)
#define VECTOR IS(VECTOR_INSTRUCTIONS, 1)
#define FMA IS(FMA_INSTRUCTIONS, 1)
#define FLOPS(kind, count) IS(FLOPS_##kind, count), IS(FP_INSTRUCTIONS, 1)
#define X87 FLOPS(X87, 1)
#define HALF(count) FLOPS(HALF, count)
#define SS(count) FLOPS(SINGLE_SCALAR, count)
#define SD(count) FLOPS(DOUBLE_SCALAR, count)
#define PS(bits, count) FLOPS(SINGLE_##bits, count), IS(VECTOR_SINGLE, 1), VECTOR
#define PD(bits, count) FLOPS(DOUBLE_##bits, count), IS(VECTOR_DOUBLE, 1), VECTOR

#define RUN(feature, setup, code, ...) CASE(feature, setup, code, -1, __VA_ARGS__)
#define TEXT(line) #line
#define JOIN(stem, line) stem##line
#define SYMBOL(stem, line) JOIN(stem, line)
#define LABEL(stem, line) #stem TEXT(line) ":\n"

/* Each case is assembled with its code and without, and their counts are subtracted. */
#define ENTRY                                                                       \
    "push %rbx; push %rbp; push %r12; mov %rsp, %r12\n"                             \
    ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; pxor %xmm\\n, %xmm\\n; .endr\n" \
    "cmpl $0, %edx; je 7f; vzeroall; 7:\n"
#define EXIT "\nfninit; mov %r12, %rsp; pop %r12; pop %rbp; pop %rbx; ret\n"
#define CASE(feature, setup, code, ...)                                                      \
    __asm__(".pushsection .text\n" LABEL(without_, __LINE__) ENTRY setup                     \
            "; 1:" EXIT LABEL(with_, __LINE__) ENTRY setup "\n" LABEL(start_, __LINE__) code \
            "\n" LABEL(end_, __LINE__) EXIT ".popsection");                                  \
    extern routine SYMBOL(with_, __LINE__), SYMBOL(without_, __LINE__);                      \
    extern const uint8_t SYMBOL(start_, __LINE__)[], SYMBOL(end_, __LINE__)[];
typedef void routine(void *rdi, void *rsi, int has_avx);
#pragma GCC visibility push(hidden)
#include "weights/cases_x86_64.def"
#pragma GCC visibility pop
#undef CASE

static const struct known {
    enum feature feature;
    int repeats; /* negative if the code branches */
    const char *code;
    routine *with, *without;
    const uint8_t *start, *end;
    int64_t counts[COUNT_KINDS];
} cases[] = {
#define CASE(feature, setup, code, repeats, ...) \
    {feature,                                    \
     repeats,                                    \
     code,                                       \
     SYMBOL(with_, __LINE__),                    \
     SYMBOL(without_, __LINE__),                 \
     SYMBOL(start_, __LINE__),                   \
     SYMBOL(end_, __LINE__),                     \
     {__VA_ARGS__}},
#include "weights/cases_x86_64.def"
};

#define EACH_CASE(known)                                                                      \
    for (const struct known *(known) = cases; (known) < cases + sizeof cases / sizeof *cases; \
         (known)++)

static bool has_cpuid_edx_bit(unsigned leaf, int bit)
{
    unsigned eax, ebx, ecx, edx;

    return __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx) && (edx >> bit & 1);
}

static bool cpu_has(enum feature feature)
{
    bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
    const bool has[] = {
        [BASE] = true,
        [SSE4] = __builtin_cpu_supports("sse4.1"),
        [AVX] = __builtin_cpu_supports("avx"),
        [AVX2] = __builtin_cpu_supports("avx2"),
        [FMA3] = __builtin_cpu_supports("fma"),
        [FMA4] = __builtin_cpu_supports("fma4"),
        [AVX512] = has_avx512,
        [BF16] = has_avx512 && __builtin_cpu_supports("avx512bf16"),
        [FP16] = has_avx512 && has_cpuid_edx_bit(7, 23),
        [AMD_3DNOW] = has_cpuid_edx_bit(0x80000001, 31),
    };

    return has[feature];
}

/* Prints each count that is wrong, and returns how many are. */
static int mistakes_in(const struct known *known, const int64_t counts[COUNT_KINDS])
{
    int mistakes = 0;

    for (int kind = 0; kind < COUNT_KINDS; kind++) {
        int64_t expected = known->counts[kind] ? known->counts[kind] : kind == COUNT_INSTRUCTIONS;
        if (counts[kind] != expected) {
            print_error("%s: count %d is %lld, not %lld\n", known->code, kind,
                        (long long)counts[kind], (long long)expected);
            mistakes++;
        }
    }
    return mistakes;
}

static void test_decoded_weights(void **state)
{
    int mistakes = 0;

    (void)state;
    EACH_CASE(known)
    {
        int64_t counts[COUNT_KINDS] = {0};
        if (known->repeats < 0)
            continue;
        for (const uint8_t *at = known->start; at < known->end;) {
            struct instruction_weight weight;
            size_t size = isa_weigh(at, (size_t)(known->end - at), &weight);
            assert_true(size > 0);
            for (int kind = 0; kind < COUNT_KINDS; kind++)
                counts[kind] += weight.once.of[kind] + known->repeats * weight.each.of[kind];
            at += size;
        }
        mistakes += mistakes_in(known, counts);
    }
    assert_int_equal(mistakes, 0);
}

/* Never inlined, so that the same instructions surround each routine. */
static __attribute__((noinline)) void add_run(routine *run, int sign, int64_t counts[COUNT_KINDS])
{
    static _Alignas(64) uint8_t memory[2][4096];
    struct exact_counts before, after;
    int has_avx = cpu_has(AVX);

    memset(memory, 0, sizeof memory);
    exact_read(&before);
    assert_int_equal(exact_start(), EXACT_WHOLE);
    run(memory[0], memory[1], has_avx);
    exact_stop();
    assert_int_equal(exact_read(&after), EXACT_WHOLE);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        counts[kind] += sign * (after.of[kind] - before.of[kind]);
}

static void test_translated(void **state)
{
    enum feature feature = *(enum feature *)*state;
    int mistakes = 0, runs = 0;

    if (!cpu_has(feature))
        skip_because("this CPU lacks these instructions");
    add_run(cases->without, 0, (int64_t[COUNT_KINDS]){0}); /* lazy binding would be counted */
    EACH_CASE(known)
    {
        int64_t counts[COUNT_KINDS] = {0};
        if (known->feature != feature)
            continue;
        add_run(known->with, 1, counts);
        add_run(known->without, -1, counts);
        mistakes += mistakes_in(known, counts);
        runs++;
    }
    assert_int_equal(mistakes, 0);
    assert_true(runs > 0);
}

static void test_bytes_that_are_no_instruction(void **state)
{
    struct instruction_weight weight;

    (void)state;
    assert_int_equal(isa_weigh((const uint8_t[]){0x06}, 1, &weight), 0);
    assert_int_equal(isa_weigh((const uint8_t[]){0x0f, 0x58}, 2, &weight), 0);
}

static void test_sums(void **state)
{
    const int64_t counts[COUNT_KINDS] = {
        IS(FLOPS_X87, 1),
        IS(FLOPS_HALF, 2),
        IS(FLOPS_SINGLE_SCALAR, 4),
        IS(FLOPS_SINGLE_128, 8),
        IS(FLOPS_SINGLE_256, 16),
        IS(FLOPS_SINGLE_512, 32),
        IS(FLOPS_DOUBLE_SCALAR, 64),
        IS(FLOPS_DOUBLE_128, 128),
        IS(FLOPS_DOUBLE_256, 256),
        IS(FLOPS_DOUBLE_512, 512),
        LOADS(3, 24),
        STORES(2, 8),
        BRANCHES(1000, 600),
        IS(JUMPS, 100),
        IS(CALLS, 10),
        IS(RETURNS, 1),
        INDIRECT,
    };

    (void)state;
    assert_int_equal(measure_value(MEASURE_FLOPS, counts), 1023);
    assert_int_equal(measure_value(MEASURE_FLOPS_SINGLE, counts), 60);
    assert_int_equal(measure_value(MEASURE_FLOPS_DOUBLE, counts), 960);
    assert_int_equal(measure_value(MEASURE_FLOPS_SCALAR, counts), 69);
    assert_int_equal(measure_value(MEASURE_FLOPS_VECTOR, counts), 952);
    assert_int_equal(measure_value(MEASURE_ACCESSES, counts), 5);
    assert_int_equal(measure_value(MEASURE_BYTES, counts), 32);
    assert_int_equal(measure_value(MEASURE_BRANCHES, counts), 1111);
    assert_int_equal(measure_value(MEASURE_UNTAKEN_BRANCHES, counts), 400);
    assert_int_equal(measure_value(MEASURE_UNCONDITIONAL_BRANCHES, counts), 111);
    for (enum measure measure = 0; measure < MEASURES; measure++)
        assert_int_equal(measure_named(measure_info(measure)->name), measure);
    assert_int_equal(measure_named("flop"), MEASURES);
}

#define TRANSLATED(which)                                                       \
    {                                                                           \
        "test_translated_" #which, test_translated, NULL, NULL, &(enum feature) \
        {                                                                       \
            which                                                               \
        }                                                                       \
    }

int main(void)
{
    /* Xeon Phi's cases are only decoded: it lacks the instructions that set them up. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_decoded_weights),
        cmocka_unit_test(test_bytes_that_are_no_instruction),
        cmocka_unit_test(test_sums),
        TRANSLATED(BASE),
        TRANSLATED(SSE4),
        TRANSLATED(AVX),
        TRANSLATED(AVX2),
        TRANSLATED(FMA3),
        TRANSLATED(FMA4),
        TRANSLATED(AVX512),
        TRANSLATED(BF16),
        TRANSLATED(FP16),
        TRANSLATED(AMD_3DNOW),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
