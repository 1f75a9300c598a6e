/* System calls made directly. They leave errno alone, are no cancellation points, and pass by
 * the wrappers of sanitizers and of sonde's own preload, so they are safe in a signal handler. */
#ifndef SONDE_BASE_SYSCALL_X86_64_H
#define SONDE_BASE_SYSCALL_X86_64_H

#include <sys/syscall.h>

static inline long direct_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

#endif
