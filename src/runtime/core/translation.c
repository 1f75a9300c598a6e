#include "runtime/core/translation.h"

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

uintptr_t translation_handler_behind(uintptr_t handler)
{
    const struct translator *translator = announced;

    return translator ? translator->handler_behind(handler) : handler;
}
