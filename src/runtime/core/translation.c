#include "runtime/core/translation.h"

#include "common/base/syscall.h"
#include "runtime/core/recording.h"

#include <string.h>

static const struct translator *_Atomic announced;

void translation_announce(const struct translator *translator)
{
    if (announced)
        return;
    announced = translator;
    if (is_recording())
        recording.image->stream.header->is_translated = true;
}

bool translation_has_begun(void)
{
    return announced;
}

const ucontext_t *translation_map_context(const ucontext_t *context, ucontext_t *copy)
{
    const struct translator *translator = announced;

    if (!translator)
        return context;
    /* The kernel's context ends with the first word of the mask. */
    memcpy(copy, context, offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t));
    translator->map_context(copy);
    return copy;
}

uintptr_t translation_map_address(uintptr_t address)
{
    const struct translator *translator = announced;

    return translator ? translator->map_address(address) : address;
}

long translation_change_action(int number, const struct kernel_action *action,
                               struct kernel_action *old)
{
    const struct translator *translator = announced;

    return translator ? translator->change_action(number, action, old)
                      : SYSCALL(rt_sigaction, number, action, old, sizeof action->mask);
}

void translation_pass_signal(int number, ucontext_t *frame, struct kernel_action *action)
{
    const struct translator *translator = announced;

    if (translator)
        translator->take_signal(number, frame, action);
}
