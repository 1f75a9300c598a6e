/* What the heap's wrappers need of the CPU. */
#ifndef SONDE_HEAP_CPU_X86_64_H
#define SONDE_HEAP_CPU_X86_64_H

#include "runtime/unwind/proof.h"

/* Where the function that it is written in was called from. */
#define CALL_SITE() call_site_of(__builtin_frame_address(0))

static inline struct call_site call_site_of(const uintptr_t *frame)
{
    return (struct call_site){frame[1], (uintptr_t)(frame + 2), frame[0]};
}

static inline void cpu_relax(void)
{
    __builtin_ia32_pause();
}

#endif
