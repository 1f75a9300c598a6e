/* Says which object is loaded at an address now. */
#ifndef SONDE_UNWIND_LOADED_H
#define SONDE_UNWIND_LOADED_H

#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/object.h"

struct loaded {
    uintptr_t start, size;
    uintptr_t bias; /* an address in memory less the same one in the file */
    const struct object *object;
    bool is_permanent; /* it was there at the start, and is never unloaded */
};

/* False for generated code. An object whose code is on the stack cannot be unloaded meanwhile;
 * `is_guess` says that this address may be a stale one, so that the object must be probed. */
bool loaded_find(uintptr_t address, bool is_guess, struct memory *memory, struct loaded *loaded);

static inline struct eh_tables loaded_tables(const struct loaded *loaded)
{
    const struct object *object = loaded->object;
    uintptr_t bias = loaded->bias;

    return (struct eh_tables){bias + object->header, bias + object->header_end,
                              bias + object->tables_start, bias + object->tables_end};
}

#endif
