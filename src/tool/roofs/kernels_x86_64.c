/* Chooses among the loops of loops_x86_64.S. */
#include "common/base/alloc.h"
#include "tool/roofs/kernels.h"

#include <cpuid.h>

enum { CHAINS = 14 }; /* instructions in a peak kernel's round */

typedef void peak_loop(uint64_t rounds);
typedef void stream_loop(void *first_array, size_t array_bytes, uint64_t passes);

peak_loop roofs_sse2_ss, roofs_sse2_sd, roofs_sse2_ps, roofs_sse2_pd, roofs_avx_ps, roofs_avx_pd,
    roofs_fma_ss, roofs_fma_sd, roofs_fma128_ps, roofs_fma128_pd, roofs_fma256_ps, roofs_fma256_pd,
    roofs_fma512_ps, roofs_fma512_pd;

#define STREAM_LOOPS(set) \
    roofs_read_##set, roofs_copy_##set, roofs_update_##set, roofs_axpy_##set, roofs_triad_##set
stream_loop STREAM_LOOPS(sse2), STREAM_LOOPS(avx), STREAM_LOOPS(avx512);

/* In the order of STREAM_LOOPS. */
static const struct stream_kernel shapes[] = {
    {"read", .arrays = 2, .accesses = 2},   {"copy", .arrays = 2, .accesses = 2},
    {"update", .arrays = 1, .accesses = 2}, {"axpy", .arrays = 2, .accesses = 3},
    {"triad", .arrays = 3, .accesses = 3},
};

static void add_peaks(struct kernels *kernels, uint32_t bits, bool is_fused, peak_loop *of_singles,
                      peak_loop *of_doubles)
{
    const char *name = is_fused ? "fma" : "mul+add";
    uint32_t flops = CHAINS * (is_fused ? 2 : 1);

    VEC_PUSH(&kernels->peaks, (struct peak_kernel){name, ROOF_DOUBLE, bits,
                                                   flops * (bits ? bits / 64 : 1), of_doubles});
    VEC_PUSH(&kernels->peaks, (struct peak_kernel){name, ROOF_SINGLE, bits,
                                                   flops * (bits ? bits / 32 : 1), of_singles});
}

static void add_streams(struct kernels *kernels, uint32_t bits, stream_loop *const *loops)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        VEC_PUSH(&kernels->streams, shapes[i]);
        VEC_LAST(&kernels->streams)->vector_bits = bits;
        VEC_LAST(&kernels->streams)->run = loops[i];
    }
}

void kernels_choose(struct kernels *kernels)
{
    bool has_avx = __builtin_cpu_supports("avx"), has_avx512 = __builtin_cpu_supports("avx512f");

    if (has_avx && __builtin_cpu_supports("fma")) {
        add_peaks(kernels, 0, true, roofs_fma_ss, roofs_fma_sd);
        add_peaks(kernels, 128, true, roofs_fma128_ps, roofs_fma128_pd);
        add_peaks(kernels, 256, true, roofs_fma256_ps, roofs_fma256_pd);
    } else {
        add_peaks(kernels, 0, false, roofs_sse2_ss, roofs_sse2_sd);
        add_peaks(kernels, 128, false, roofs_sse2_ps, roofs_sse2_pd);
        if (has_avx)
            add_peaks(kernels, 256, false, roofs_avx_ps, roofs_avx_pd);
    }
    if (has_avx512) {
        add_peaks(kernels, 512, true, roofs_fma512_ps, roofs_fma512_pd);
        add_streams(kernels, 512, (stream_loop *[]){STREAM_LOOPS(avx512)});
    }
    /* The outer levels are at times faster with less than the widest vectors. */
    if (has_avx)
        add_streams(kernels, 256, (stream_loop *[]){STREAM_LOOPS(avx)});
    if (!has_avx512)
        add_streams(kernels, 128, (stream_loop *[]){STREAM_LOOPS(sse2)});
}

char *kernels_cpu_model(void)
{
    unsigned words[13] = {0}, signature = 0, unused;

    for (unsigned leaf = 0x80000002, *at = words; at < words + 12; leaf++, at += 4)
        __get_cpuid(leaf, at, at + 1, at + 2, at + 3);
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    /* Virtual machines give one name to several generations. */
    return alloc_format("%s family %u model %u", (const char *)words,
                        (signature >> 8 & 15) + (signature >> 20 & 255),
                        (signature >> 4 & 15) | (signature >> 12 & 0xf0));
}
