/* io_uring_enter does the kernel's deferred work before it waits. So unlike other calls, it can
 * meet the signal of a tick that fell inside it, and fail with EINTR. */
#ifndef SONDE_SAMPLER_IO_URING_X86_64_H
#define SONDE_SAMPLER_IO_URING_X86_64_H

#include "common/base/decimal.h"
#include "runtime/sampler/context_x86_64.h"
#include "runtime/sampler/signal_set.h"

#include <fcntl.h>
#include <string.h>

static inline bool is_ring(unsigned descriptor)
{
    static const char folder[] = "/proc/thread-self/fd/", ring[] = "anon_inode:[io_uring]";
    char path[sizeof folder + DECIMAL_BYTES], target[sizeof ring + 1] = "";

    decimal_put(stpcpy(path, folder), descriptor);
    SYSCALL(readlinkat, AT_FDCWD, path, target, sizeof ring);
    return strcmp(target, ring) == 0;
}

static inline bool has_own_mask(const greg_t *registers)
{
    enum { EXTENDED_ARGUMENT = 8 }; /* a structure that starts with the mask's address */
    uintptr_t argument = (uintptr_t)registers[REG_R8];

    if (!argument || !(registers[REG_R10] & EXTENDED_ARGUMENT))
        return argument;
    return !memory_readable(&(struct memory){0}, argument, sizeof(uint64_t)) ||
           *(const uint64_t *)argument;
}

/* Makes the call again, if a tick alone has ended it. It had then submitted nothing. A tick during
 * the return from a handler of the program's looks the same, and that signal then seems to have
 * come just before the call. Only a call with a mask of its own could tell, so it is left alone. */
static inline void io_uring_resume(ucontext_t *context)
{
    enum { GET_EVENTS = 1 };
    const greg_t *registers = context->uc_mcontext.gregs;
    unsigned long pending = 0;

    if (!context_was_interrupted(context) || !(registers[REG_R10] & GET_EVENTS) ||
        has_own_mask(registers))
        return;
    /* The call's number is gone, but no other that waits takes a ring. */
    SYSCALL(rt_sigpending, &pending, sizeof pending);
    if ((pending & ~SAMPLE_BIT & ~SIGNAL_BITS(&context->uc_sigmask)) ||
        !is_ring((unsigned)registers[REG_RDI]))
        return;
    context_restart_call(context, SYS_io_uring_enter);
}

#endif
