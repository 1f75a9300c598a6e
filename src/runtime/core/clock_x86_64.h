/* For clock.c alone. The translator leaves the vDSO uncounted only if sonde jumps to it straight
 * through a pointer, and a compiler may load that into a register first. */
#ifndef SONDE_CORE_CLOCK_X86_64_H
#define SONDE_CORE_CLOCK_X86_64_H

#include <time.h>

/* Calls `fast_clock`. */
__attribute__((visibility("hidden"))) int call_fast_clock(clockid_t clock, struct timespec *time);

__asm__(".pushsection .text\n"
        ".type call_fast_clock, @function\n"
        "call_fast_clock: .cfi_startproc\n"
        "jmp *fast_clock(%rip)\n"
        ".cfi_endproc; .size call_fast_clock, . - call_fast_clock\n"
        ".popsection");

#endif
