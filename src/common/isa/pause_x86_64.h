/* The instruction that tells the CPU that a loop is a busy wait. */
#ifndef SONDE_ISA_PAUSE_X86_64_H
#define SONDE_ISA_PAUSE_X86_64_H

#include "common/isa/flow.h"

#include <string.h>

#define ISA_PAUSE "\xf3\x90"

/* A quick test that spares the decoding of most code. */
static inline bool isa_may_pause(const struct stretch *stretch)
{
    return memmem(stretch->bytes, stretch->size, ISA_PAUSE, strlen(ISA_PAUSE)) != NULL;
}

static inline bool isa_is_pause(const struct step *step)
{
    return step->size == strlen(ISA_PAUSE) && memcmp(step->bytes, ISA_PAUSE, step->size) == 0;
}

#endif
