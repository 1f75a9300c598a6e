/* What counters keep for a process and a thread, and their way to read the kernel's files. */
#ifndef SONDE_COUNTERS_PROCESS_H
#define SONDE_COUNTERS_PROCESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_WATCHES = 4096 };

/* A running set with an overflow handler. */
struct watch {
    _Atomic int tid; /* 0 if it is free */
    _Atomic bool is_visited;
    struct counter_set *_Atomic set;
};

/* The kernel zeroes it in the child of every kind of fork. */
struct counter_process {
    _Atomic uint64_t generation;
    _Atomic size_t watch_count;
    struct watch watches[MOST_WATCHES];
};

/* NULL until the first counter_generation. */
extern struct counter_process *_Atomic counter_process __attribute__((visibility("hidden")));

/* A number that none of this process's ancestors had; 0 without memory. */
uint64_t counter_generation(void);

/* For a result of counter_generation other than 0. */
static inline bool is_this_generation(uint64_t generation)
{
    return counter_process->generation == generation;
}

/* What counters have read on this thread, which is no I/O of the program's. */
extern _Thread_local int64_t counter_own_bytes;

/* Reads up to `size` bytes at an offset; returns how many, or a negative errno. */
long counter_read_file(const char *path, uintptr_t offset, void *bytes, size_t size);
/* The same from the start, as a string. */
long counter_read_text(const char *path, char *text, size_t size);

#endif
