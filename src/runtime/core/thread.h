/* The state of each recorded thread. Blocks are never unmapped: later threads use them again. */
#ifndef SONDE_CORE_THREAD_H
#define SONDE_CORE_THREAD_H

#include "runtime/core/recording.h"
#include "runtime/core/track.h"
#include "runtime/state/openmp.h"
#include "runtime/state/sampler.h"
#include "runtime/state/waits.h"
#include "runtime/unwind/unwind.h"

#include <signal.h>

struct thread {
    struct thread *next; /* in the image's list */
    struct thread *_Atomic next_idle;
    struct track sample_track, call_track;
    struct trace_writer trace;
    char *signal_stack;
    size_t signal_stack_size;
    struct allocator *allocator; /* under --heap; it passes to the block's next thread */

    /* The rest is zeroed for each thread. Its creator fills in up to `is_live`. */
    uint32_t number;
    void (*routine)(void);
    void *argument;
    size_t stack_size;
    struct stack_bounds stack;
    bool is_bare;         /* made by clone: it has no TLS of its own, and no destructors run */
    uint64_t cpu_base_ns; /* CPU time from before this image */
    uint64_t created_ns;  /* when its creator asked for it; 0 for a process's first thread */

    _Atomic bool is_live;
    int tid;
    int destructor_rounds;
    volatile bool is_in_mpi;
    _Atomic uint64_t pause_order; /* see pause.c */
    struct raw_thread *account;   /* in the stream, or else `spare_account` */
    struct raw_thread spare_account;
    struct sampler sampler;
    struct membership openmp;
    struct thread_counts *counts; /* NULL if it counts no events */
    stack_t small_stack; /* an alternate stack of the program's that sonde's stands in for */
    struct thread_waits waits;
};

extern _Thread_local struct thread *thread_current EXPORTED(thread_current);

/* The caller's state, or NULL if it is not being recorded. */
static inline struct thread *recorded_thread(void)
{
    return thread_current && recording.image->is_recording ? thread_current : NULL;
}

/* A block for a new thread, or NULL. */
struct thread *thread_take(void) EXPORTED(thread_take);
/* The same for a thread that the caller is about to start, which is recorded with its stack. */
struct thread *thread_prepare(void (*routine)(void), void *argument) EXPORTED(thread_prepare);
/* Returns a block whose thread never began. */
void thread_give_back(struct thread *thread) EXPORTED(thread_give_back);

/* Brings the caller's account up to date. */
void thread_update_account(struct thread *thread, uint64_t now_ns);
void thread_update_name(struct thread *thread);

#endif
