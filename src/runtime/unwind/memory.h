/* Checked reads of the program's memory. What is learnt here holds for one walk. */
#ifndef SONDE_UNWIND_MEMORY_H
#define SONDE_UNWIND_MEMORY_H

#include "runtime/unwind/unwind.h"

#include <stdbool.h>

enum { MEMORY_PROBED_PAGES = 4 };

struct memory {
    uintptr_t low; /* a word can be read at each of `extent` addresses from here */
    size_t extent;
    struct stack_bounds stack;
    uintptr_t probed[MEMORY_PROBED_PAGES]; /* pages found readable, else 0 */
    unsigned probes;
};

void memory_init(struct memory *memory, struct stack_bounds stack, uintptr_t stack_pointer);

/* Call when the walk has jumped, perhaps from another stack to the thread's own. */
void memory_change_stack(struct memory *memory, uintptr_t stack_pointer);

/* Costs a system call for each new page outside the thread's stack. */
bool memory_readable(struct memory *memory, uintptr_t address, size_t size);

/* Reads a word that is known to be mapped. A sanitizer's red zones are fair to read here. */
__attribute__((no_sanitize("address"))) static inline uint64_t memory_word(uintptr_t address)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) any_word;

    return *(const any_word *)address;
}

static inline bool memory_read(struct memory *memory, uintptr_t address, uint64_t *word)
{
    if (__builtin_expect(address - memory->low >= memory->extent, 0) &&
        !memory_readable(memory, address, sizeof *word))
        return false;
    *word = memory_word(address);
    return true;
}

#endif
