/* What a function that keeps a frame pointer points it at. */
#ifndef SONDE_CORE_LINKED_FRAME_H
#define SONDE_CORE_LINKED_FRAME_H

#include <stdint.h>

struct linked_frame {
    const struct linked_frame *caller;
    uintptr_t return_address;
};

/* A stand-in's own frame. It must be used in the exported function itself. */
#define OWN_FRAME ((const struct linked_frame *)__builtin_frame_address(0))

#endif
