/* What counters need of the CPU. */
#ifndef SONDE_COUNTERS_CPU_X86_64_H
#define SONDE_COUNTERS_CPU_X86_64_H

#include <stdint.h>
#include <ucontext.h>

static inline void *context_program_counter(const ucontext_t *context)
{
    return (void *)context->uc_mcontext.gregs[REG_RIP];
}

/* A test may stand in for it. */
#ifndef read_pmu_counter
static inline uint64_t read_pmu_counter(uint32_t number)
{
    return __builtin_ia32_rdpmc((int)number);
}
#endif

static inline uint64_t read_nominal_cycles(void)
{
    return __builtin_ia32_rdtsc();
}

enum { CYCLES_PER_ROUND = 32 };

/* Each addition waits for the one before, and so takes one cycle. */
static inline void spend_cycles(uint64_t rounds)
{
    for (uint64_t sum = 1; rounds > 0; rounds--)
        __asm__ volatile(".rept %c1\n add %0, %0\n .endr"
                         : "+r"(sum)
                         : "i"(CYCLES_PER_ROUND)
                         : "cc");
}

#endif
