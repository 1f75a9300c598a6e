#ifndef SONDE_EXACT_ANNOUNCE_H
#define SONDE_EXACT_ANNOUNCE_H

#include "exact/exact.h"
#include "exact/signals.h"
#include "runtime/core/translation.h"

/* Tells the runtime that a thread is about to run translated. */
static inline void exact_announce(void)
{
    static const struct translator translator = {exact_map_context, signals_behind_thunk};

    translation_announce(&translator);
}

#endif
