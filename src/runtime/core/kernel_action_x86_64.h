/* A signal's action, as rt_sigaction takes it. */
#ifndef SONDE_CORE_KERNEL_ACTION_X86_64_H
#define SONDE_CORE_KERNEL_ACTION_X86_64_H

#include <signal.h>

enum { HAS_RESTORER = 0x04000000 };

struct kernel_action {
    void (*handler)(int);
    unsigned long flags;
    void (*restorer)(void);
    unsigned long mask;
};

/* As the kernel does, with all three arguments whatever the flags. */
static inline void kernel_action_call(const struct kernel_action *action, int number,
                                      siginfo_t *info, void *context)
{
    ((void (*)(int, siginfo_t *, void *))(void (*)(void))action->handler)(number, info, context);
}

#endif
