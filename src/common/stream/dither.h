/* Requests to dither the scheduler on a CPU.
 *
 * On a crowded core, threads that never sleep lose the CPU only at a tick. So another thread's
 * turns all begin just after one, and if they are short, no tick ever finds it. A task that wakes
 * there at random moments lets turns begin between ticks too. */
#ifndef SONDE_STREAM_DITHER_H
#define SONDE_STREAM_DITHER_H

#include <stdatomic.h>
#include <stdint.h>

enum { RAW_DITHER_SLOTS = 256 };

struct raw_dither {
    uint32_t is_offered;
    _Atomic uint32_t requests; /* a futex, raised when a slot that had run out is renewed */
    /* CPU time of the short threads that have ended since one last met a tick. */
    _Atomic uint64_t tickless_ns;
    _Atomic uint64_t slots[RAW_DITHER_SLOTS]; /* CPU N has slot N % RAW_DITHER_SLOTS */
};

/* A slot holds the request's end on CLOCK_MONOTONIC, with the CPU in its lowest bits. */
#define RAW_DITHER_CPU_BITS 0xffffULL

#endif
