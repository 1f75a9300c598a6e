/* A walk depends on few words of the stack: the return addresses, and the frame pointers that it
 * followed. While those are as they were, a walk from the same place gives the same frames, and
 * comparing them is many times faster than walking. */
#ifndef SONDE_UNWIND_PROOF_H
#define SONDE_UNWIND_PROOF_H

#include "runtime/unwind/unwind.h"

#include <stdbool.h>

enum { PROOF_WORDS = 160, PROOF_OBJECTS = 8 };

/* A function's registers, as a call will return to it. */
struct call_site {
    uintptr_t return_address, stack_pointer, frame_pointer;
};

struct proof {
    struct call_site site;
    bool needs_frame_pointer;
    uint32_t word_count, object_count;
    struct {
        uintptr_t address, bias;
        const struct object *object;
    } objects[PROOF_OBJECTS]; /* those that dlclose could replace, innermost first */
    struct {
        uintptr_t address;
        uint64_t value;
    } words[PROOF_WORDS];
};

/* As unwind_caller, from `site` outwards. Returns 0 for a stack that has no proof: one that is too
 * deep or not the thread's own, or has a signal's frame, generated code or an unusual rule. */
size_t unwind_with_proof(const struct call_site *site, struct stack_bounds stack, raw_frame *frames,
                         struct proof *proof) EXPORTED(unwind_with_proof);

/* Whether a walk from `site` would repeat the proof's. Only for the thread that made it. */
bool proof_holds(const struct proof *proof, const struct call_site *site) EXPORTED(proof_holds);

#endif
