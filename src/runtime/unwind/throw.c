#include "runtime/unwind/throw.h"

#include "runtime/unwind/idioms_x86_64.h"

/* libgcc's struct _Unwind_Context, in words. It starts with where each register is saved. */
enum { CONTEXT_CFA = 18, CONTEXT_ADDRESS = 19, CONTEXT_WORDS = 30 };
enum { CONTEXT_BYTES = CONTEXT_WORDS * WORD_BYTES, LARGEST_FRAME = 4096 };

static uint64_t word_of(struct memory *memory, uintptr_t context, unsigned index)
{
    uint64_t word;

    return memory_read(memory, context + (size_t)index * WORD_BYTES, &word) ? word : 0;
}

/* The stack pointer of the frame that it describes, or 0 if it is no context. */
static uintptr_t frame_of(struct memory *memory, uintptr_t context)
{
    uintptr_t cfa = word_of(memory, context, CONTEXT_CFA);

    return word_of(memory, context, PROGRAM_COUNTER) == cfa - WORD_BYTES ? cfa : 0;
}

/* The throwing function has two side by side: its caller's, and the handler's. */
static uintptr_t find_handlers_context(struct memory *memory, uintptr_t bottom, uintptr_t cfa)
{
    if (cfa - bottom > LARGEST_FRAME)
        return 0;
    for (uintptr_t low = bottom; low + 2UL * CONTEXT_BYTES <= cfa; low += WORD_BYTES) {
        uintptr_t first = frame_of(memory, low), second = frame_of(memory, low + CONTEXT_BYTES);

        if (first == cfa && second >= cfa)
            return low + CONTEXT_BYTES;
        if (second == cfa && first >= cfa)
            return low;
    }
    return 0;
}

static bool enter_context(struct position *at, uintptr_t context)
{
    struct registers *registers = &at->registers;
    struct memory *memory = &at->memory;

    registers->known = ALWAYS_KNOWN;
    registers->value[STACK_POINTER] = word_of(memory, context, CONTEXT_CFA);
    for (unsigned i = 0; i < CALLEE_SAVED_COUNT; i++) {
        unsigned number = callee_saved_register(i);
        uintptr_t place = word_of(memory, context, number);

        if (place && memory_read(memory, place, &registers->value[number]))
            registers->known |= 1U << number;
    }
    if (!memory_read(memory, registers->value[STACK_POINTER] - WORD_BYTES,
                     &registers->value[PROGRAM_COUNTER]))
        return false;
    /* After the last call, the handler's own address takes the place of the return address. */
    at->is_return |= registers->value[PROGRAM_COUNTER] != word_of(memory, context, CONTEXT_ADDRESS);
    return true;
}

bool throw_step(struct position *at, const struct fde *fde, struct cfi_row *row)
{
    struct registers *registers = &at->registers;
    struct registers before = *registers;
    bool has_frame = row->cfa_register == FRAME_POINTER || at->is_return;

    if (!cfi_apply(fde, row, registers, &at->memory))
        return false;
    /* The frame is gone, the registers are the handler's, and the table leads to its start. */
    if (!has_frame) {
        before.value[PROGRAM_COUNTER] = registers->value[PROGRAM_COUNTER];
        before.value[STACK_POINTER] = registers->value[STACK_POINTER];
        *registers = before;
        return true;
    }
    uintptr_t context = find_handlers_context(&at->memory, before.value[STACK_POINTER],
                                              registers->value[STACK_POINTER]);
    if (context)
        return enter_context(at, context);
    /* No save can be trusted, and the return address only while it still fits this function. */
    registers->known = ALWAYS_KNOWN;
    at->is_return = true;
    return follows_call_to(registers->value[PROGRAM_COUNTER], fde->code_start, &at->memory);
}
