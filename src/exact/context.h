/* A translated thread's own memory, which its code reaches through %gs and never the stack. */
#ifndef SONDE_EXACT_CONTEXT_H
#define SONDE_EXACT_CONTEXT_H

#include "exact/exact.h"
#include "exact/registers_x86_64.h"

#include <stdatomic.h>

enum { COUNTERS_MOST = 1 << 21, COUNTERS_A_GROUP = 64 };

/* Every read scans the first counters, which spares the code of a small kernel their marks. */
enum { COUNTERS_UNMARKED = 1024 };

struct context {
    /* The program's state while the translator runs. */
    uint64_t registers[REGISTERS], flags;
    struct context *self;
    void *stack_top;
    const void *destination; /* where the thread goes on */
    uint64_t signal_mask;
    _Atomic bool is_taken;
    uintptr_t pc;
    unsigned key;

    /* Used by translated code. */
    uint64_t spilled[REGISTERS];
    /* Where the kernel looks for the thread's restartable sequence, or else `no_descriptor`. */
    volatile uint64_t *descriptor;
    uint64_t no_descriptor;
    struct stub *stub;
    void (*leave_cache)(void);

    struct context *next;
    int tid;
    uint32_t serial;
    uint32_t starts; /* open ones */
    bool is_guest;   /* it shares the memory, but is another process */
    bool is_forked;
    enum exact_trouble trouble;
    uint32_t unseen_unloads, unseen_handlers; /* the process's, at the start */

    _Alignas(512) uint8_t vectors[4096];
    struct exact_counts totals; /* of the values in `seen` */
    /* A byte for each group of counters that has grown since the last read. */
    uint64_t changed[COUNTERS_MOST / COUNTERS_A_GROUP / 8];
    _Alignas(4096) int64_t counters[COUNTERS_MOST];
    int64_t seen[COUNTERS_MOST];
    char stack[64 * 1024];
};

/* A context with zeroed counters, or NULL. Clearing `is_taken` gives it back. */
struct context *context_take(void);

/* Makes it the calling thread's. */
bool context_attach(struct context *context);

/* All of them, taken or not. */
struct context *context_list(void);

static inline void context_add(struct context *context, uint32_t counter, int64_t amount)
{
    context->counters[counter] += amount;
    ((uint8_t *)context->changed)[counter / COUNTERS_A_GROUP] = 1;
}

/* Brings `totals` up to date. */
void context_sum(struct context *context);

#endif
