/* The tuned loops that find a machine's limits. Each CPU has a file that lists its own. */
#ifndef SONDE_ROOFS_KERNELS_H
#define SONDE_ROOFS_KERNELS_H

#include "tool/result/profile.h"

/* A stream kernel's arrays are multiples of this many bytes long, and aligned to it. */
enum { KERNEL_STEP_BYTES = 256 };

/* Arithmetic on registers alone. */
struct peak_kernel {
    const char *name;
    enum roof_kind kind;
    uint32_t vector_bits; /* 0 for scalar */
    uint32_t flops;       /* in one round */
    void (*run)(uint64_t rounds);
};

/* Passes over arrays of doubles that lie end to end. */
struct stream_kernel {
    const char *name;
    uint32_t vector_bits;
    uint32_t arrays;   /* 1, 2 or 3 */
    uint32_t accesses; /* loads and stores for each index */
    void (*run)(void *first_array, size_t array_bytes, uint64_t passes);
};

struct kernels {
    VEC(struct peak_kernel) peaks;
    VEC(struct stream_kernel) streams;
};

/* Adds those that this CPU can run. */
void kernels_choose(struct kernels *kernels);

/* The CPU's name and model numbers, for the caller to free. */
char *kernels_cpu_model(void);

#endif
