/* What an interrupted thread's registers tell. */
#ifndef SONDE_SAMPLER_CONTEXT_X86_64_H
#define SONDE_SAMPLER_CONTEXT_X86_64_H

#include <stdbool.h>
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

#endif
