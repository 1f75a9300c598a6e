/* Restartable sequences. The kernel restarts a thread that it preempts in the range that the
 * thread's descriptor names, and a copy lies in no such range. So each instruction of a sequence
 * is a block, whose copy is a sequence of its own. Call with the lock held. */
#ifndef SONDE_EXACT_SEQUENCES_H
#define SONDE_EXACT_SEQUENCES_H

#include "exact/context.h"

struct sequence {
    struct sequence *next;
    uintptr_t start, end, abort;
    uint32_t signature; /* the word that the kernel wants before an abort handler */
};

/* The sequence that holds this address, or NULL. */
const struct sequence *sequence_at(uintptr_t address);
bool sequences_overlap(uintptr_t start, uintptr_t end);

/* Learns of a sequence, if a descriptor of one is at this address. */
void sequences_notice(uintptr_t address);

/* This memory is gone. */
void sequences_forget(uintptr_t start, uintptr_t end);

/* The thread has registered this area with the kernel, or none for 0. */
void sequences_use_area(struct context *context, uintptr_t area, uint32_t signature);

/* The same for the area that libc has registered for the caller. Needs no lock. */
void sequences_use_libc_area(struct context *context);

/* Call before a thread goes from the translator to `address`. */
void sequences_resume(struct context *context, uintptr_t address);

#endif
