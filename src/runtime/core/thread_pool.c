#include "runtime/core/thread_pool.h"

#include "common/base/limit_share.h"
#include "common/base/syscall.h"

#include <string.h>

/* Roomy, since a handler of the program that asks for an alternate stack may get this one. */
enum { SIGNAL_STACK_BYTES = 128 * 1024 };

/* The state ends its page, whose rest is the signal stack's top, so a quiet thread touches little.
 */
struct block {
    char signal_stack[SIGNAL_STACK_BYTES - (sizeof(struct thread) + 63) / 64 * 64];
    struct thread thread;
    raw_frame stacks[4][RAW_MAX_DEPTH];
    uintptr_t outermost[CUT_WATCHED_FRAMES];
};

static struct block *block_of(struct thread *thread)
{
    return (void *)((char *)thread - offsetof(struct block, thread));
}

/* The idle list's head holds a count of changes above the address, against the ABA problem. */
#define ADDRESS_BITS ((1ULL << 48) - 1)

static uint64_t next_head(uint64_t head, const struct thread *first)
{
    return ((head | ADDRESS_BITS) + 1) | (uintptr_t)first;
}

static struct thread *take_idle(void)
{
    _Atomic uint64_t *list = &recording.image->idle_threads;
    uint64_t head = atomic_load(list);
    struct thread *thread;

    do
        thread = (struct thread *)(head & ADDRESS_BITS);
    while (thread &&
           !atomic_compare_exchange_weak(list, &head, next_head(head, thread->next_idle)));
    return thread;
}

void thread_give_back(struct thread *thread)
{
    _Atomic uint64_t *list = &recording.image->idle_threads;
    uint64_t head = atomic_load(list);

    do
        thread->next_idle = (struct thread *)(head & ADDRESS_BITS);
    while (!atomic_compare_exchange_weak(list, &head, next_head(head, thread)));
}

void thread_pool_enrol(struct thread *thread)
{
    struct block *block = block_of(thread);
    struct stream *stream = &recording.image->stream;

    thread->signal_stack = block->signal_stack;
    thread->signal_stack_size = sizeof block->signal_stack;
    thread->sample_track = (struct track){
        .lane = {.stream = stream, .last_stack = block->stacks[0]}, .frames = block->stacks[1]};
    thread->call_track = (struct track){.lane = {.stream = stream, .last_stack = block->stacks[2]},
                                        .frames = block->stacks[3]};
    thread->trace = (struct trace_writer){0};
    thread->sample_track.thread = thread->call_track.thread = thread;
    thread->next = atomic_load(&recording.image->threads);
    while (!atomic_compare_exchange_weak(&recording.image->threads, &thread->next, thread))
        continue;
}

void thread_pool_renew(struct thread *thread)
{
    memset(&thread->number, 0, sizeof *thread - offsetof(struct thread, number));
    thread->sampler.cut.stack.outermost = block_of(thread)->outermost;
    thread->number = atomic_fetch_add(&recording.image->thread_count, 1) + 1;
    thread->sample_track.owner = thread->call_track.owner = thread->number;
    thread->sample_track.is_busy = thread->call_track.is_busy = thread->trace.is_busy = false;
}

/* Under a limit on memory, the threads past sonde's share of it go unrecorded. */
static struct block *map_block(void)
{
    enum { SURE_BLOCKS = 2 };
    uint64_t count = ++recording.image->blocks;
    struct block *block = NULL;

    if (count <= SURE_BLOCKS || (count * sizeof *block <= share_of_limit(RLIMIT_AS) &&
                                 count * sizeof *block <= share_of_limit(RLIMIT_DATA)))
        block = map_pages(sizeof *block);
    /* After mlockall it would be resident, and count against RLIMIT_MEMLOCK. */
    if (block && count > 1) {
        SYSCALL(munlock, block, sizeof *block);
        SYSCALL(madvise, block, sizeof *block, MADV_DONTNEED);
    }
    if (!block)
        recording.image->blocks--;
    return block;
}

struct thread *thread_take(void)
{
    struct thread *thread = take_idle();

    if (!thread) {
        struct block *block = map_block();
        if (!block) {
            stream_drop(&recording.image->stream, RAW_DROP_NO_MEMORY, 1);
            return NULL;
        }
        /* Neighbouring blocks merge, and a huge page would make all of them resident. */
        SYSCALL(madvise, block, sizeof *block, MADV_NOHUGEPAGE);
        thread = &block->thread;
        thread_pool_enrol(thread);
    }
    thread_pool_renew(thread);
    return thread;
}
