/* What the stand-ins for blocking calls are written in. Each must be used in the exported function
 * itself, whose return address is the call's site. */
#ifndef SONDE_PRELOAD_TIMED_H
#define SONDE_PRELOAD_TIMED_H

#include "preload/next.h"
#include "runtime/waits/quick.h"

#define WAIT_CALL(label, wait_kind, what)                                                     \
    {                                                                                         \
        .name = (label), .kind = (wait_kind), .frame = OWN_FRAME, .object = (uintptr_t)(what) \
    }

/* Evaluates `expression` as a timed call, into a new variable `result` that `bytes` may use. */
#define TIMED(label, kind, what, expression, bytes)        \
    struct wait_call timed = WAIT_CALL(label, kind, what); \
    wait_begin_quickly(&timed);                            \
    __auto_type result = expression;                       \
    wait_end_quickly(&timed, bytes)

/* Defines a stand-in that times the call whenever `may_block`. */
#define WRAP_IF(may_block, type, name, kind, what, parameters, arguments) \
    INTERPOSED type name parameters;                                      \
    NEXT(name);                                                           \
    INTERPOSED type name parameters                                       \
    {                                                                     \
        if (!(may_block))                                                 \
            return REAL(name) arguments;                                  \
        TIMED(#name, kind, what, REAL(name) arguments, 0);                \
        return result;                                                    \
    }
#define WRAP(...) WRAP_IF(true, __VA_ARGS__)

#endif
