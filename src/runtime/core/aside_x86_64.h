/* Starts a thread on the caller's own stack. */
#ifndef SONDE_CORE_ASIDE_X86_64_H
#define SONDE_CORE_ASIDE_X86_64_H

#include <linux/futex.h>
#include <linux/sched.h>
#include <sys/syscall.h>

/* Calls `function` in a new thread and waits for that to end; returns 0 or a negative errno. The
 * caller must have all signals blocked, since the thread uses the stack below its red zone. */
static inline long clone_and_wait(long flags, void (*function)(void *), void *argument)
{
    int is_running = 1;
    long result = SYS_clone;

    flags |= CLONE_CHILD_CLEARTID;
    __asm__ volatile(
        "lea -256(%%rsp), %%rsi\n"
        "and $-16, %%rsi\n"
        "mov %[running], %%r10\n"
        "syscall\n"
        "test %%rax, %%rax\n"
        "js 3f\n"
        "jnz 1f\n"
        "mov %[argument], %%rdi\n"
        "call *%[function]\n"
        "xor %%edi, %%edi\n"
        "mov %[exit], %%eax\n"
        "syscall\n"
        "1: mov %[running], %%rdi\n"
        "mov %[wait], %%esi\n"
        "mov $1, %%edx\n"
        "xor %%r10d, %%r10d\n"
        "2: mov %[futex], %%eax\n"
        "syscall\n"
        "mov (%%rdi), %%eax\n"
        "test %%eax, %%eax\n"
        "jnz 2b\n"
        "3:"
        : "+a"(result), "+D"(flags)
        : [running] "r"(&is_running), [function] "r"(function), [argument] "r"(argument),
          [exit] "i"(SYS_exit), [futex] "i"(SYS_futex), [wait] "i"(FUTEX_WAIT)
        : "rcx", "rdx", "rsi", "r10", "r11", "cc", "memory");
    return result;
}

#endif
