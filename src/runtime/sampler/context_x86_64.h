/* What an interrupted thread's registers tell. */
#ifndef SONDE_SAMPLER_CONTEXT_X86_64_H
#define SONDE_SAMPLER_CONTEXT_X86_64_H

#include "runtime/unwind/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

static inline uintptr_t context_stack_pointer(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static inline uintptr_t context_address(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

/* Signals that are pending together are delivered one on top of another. So a context at the very
 * start of a handler, where the registers point into its frame, stands for the one in that frame.
 */
static inline const ucontext_t *context_behind_handlers(const ucontext_t *context)
{
    const greg_t kernel_context_bytes = offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t);
    const greg_t *registers = context->uc_mcontext.gregs;

    for (int depth = 0;
         depth < NSIG && registers[REG_RDX] == registers[REG_RSP] + (greg_t)sizeof(void *) &&
         registers[REG_RSI] == registers[REG_RDX] + kernel_context_bytes &&
         registers[REG_RAX] == 0 && registers[REG_RDI] > 0 && registers[REG_RDI] < NSIG &&
         memory_readable(&(struct memory){0}, (uintptr_t)registers[REG_RDX], kernel_context_bytes);
         depth++) {
        context = (const ucontext_t *)registers[REG_RDX];
        registers = context->uc_mcontext.gregs;
    }
    return context;
}

/* A handler inherits the flag that makes an unaligned access raise SIGBUS, which Java sets to probe
 * the CPU. The return from the handler puts it back. */
static inline void stop_checking_alignment(void)
{
    __asm__ volatile("lea -128(%%rsp), %%rsp\n"
                     "pushfq\n"
                     "andq $~0x40000, (%%rsp)\n"
                     "popfq\n"
                     "lea 128(%%rsp), %%rsp" ::
                         : "cc", "memory");
}

/* The ABI has a thread's block start with its own address; a run time's own block has 0 there. */
static inline bool has_thread_locals(void)
{
    uintptr_t self;

    __asm__ volatile("mov %%fs:0, %0" : "=r"(self));
    return self != 0;
}

/* The syscall instruction leaves its return address in rcx. */
static inline bool context_leaves_system_call(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}

static inline bool context_was_interrupted(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RAX] == -EINTR && context_leaves_system_call(context);
}

/* As the kernel restarts the call that `context` leaves. */
static inline void context_restart_call(ucontext_t *context, long number)
{
    enum { SYSCALL_BYTES = 2 };

    context->uc_mcontext.gregs[REG_RAX] = number;
    context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_BYTES;
}

#endif
