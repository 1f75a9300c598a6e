#include "runtime/waits/takers.h"

#include "runtime/core/thread.h"
#include "runtime/waits/thin_x86_64.h"

enum { TABLE_BITS = 13, TABLE_SIZE = 1 << TABLE_BITS, MOST_PROBES = 8 };
/* The code that may follow the call, in the function that calls libc and in those above it. */
enum { FIRST_THIN_BYTES = 32, THIN_BYTES = 112 };
enum { CHAIN_BEING_WRITTEN = 2 };

static const uint64_t chain_bit = 1ULL << 47, thin_bit = 1ULL << 63;
static const uint64_t spread = 0x9e3779b97f4a7c15ULL;

/* Both tables only fill. A site is a return address, with `thin_bit` if its caller is wanted. */
static _Atomic uint64_t sites[TABLE_SIZE];
static _Atomic uint64_t chain_keys[TABLE_SIZE]; /* odd, once the chain is written */
static _Atomic uint32_t chain_count;
static uint32_t chain_numbers[TABLE_SIZE];
static uintptr_t chains[TABLE_SIZE][RAW_HOLDER_DEPTH];

static inline size_t index_of(uint64_t key, size_t probe)
{
    return ((key * spread >> (64 - TABLE_BITS)) + probe) % TABLE_SIZE;
}

static __attribute__((noinline)) bool judge(uintptr_t site, size_t thin_bytes)
{
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        _Atomic uint64_t *slot = &sites[index_of(site, probe)];
        uint64_t known = atomic_load_explicit(slot, memory_order_relaxed);
        if (!known) {
            bool is_thin = unwind_has_frame_pointer(site) && returns_within(site, thin_bytes);
            atomic_compare_exchange_strong(slot, &known, is_thin ? site | thin_bit : site);
            return is_thin;
        }
        if ((known & ~thin_bit) == site)
            return known & thin_bit;
    }
    return false;
}

static inline bool is_thin(uintptr_t site, size_t thin_bytes)
{
    uint64_t known = atomic_load_explicit(&sites[index_of(site, 0)], memory_order_relaxed);

    return known == (site | thin_bit) || (known != site && judge(site, thin_bytes));
}

static __attribute__((noinline)) uintptr_t add_chain(uint64_t key, uintptr_t site,
                                                     const struct linked_frame *frame, size_t depth)
{
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        size_t index = index_of(key, probe);
        uint64_t known = atomic_load(&chain_keys[index]);
        if (known == key)
            return chain_bit | index;
        if (known ||
            !atomic_compare_exchange_strong(&chain_keys[index], &known, CHAIN_BEING_WRITTEN))
            continue;
        chain_numbers[index] = atomic_fetch_add(&chain_count, 1);
        uintptr_t *calls = chains[chain_numbers[index]];
        calls[0] = site;
        for (size_t i = 1; i < depth; i++, frame = frame->caller)
            calls[i] = frame->return_address;
        atomic_store(&chain_keys[index], key);
        return chain_bit | index;
    }
    return 0;
}

/* The tables vouch for each frame, but code can be replaced: so only the thread's stack is read. */
static __attribute__((noinline)) uintptr_t chain_at(uintptr_t site,
                                                    const struct linked_frame *first)
{
    const struct thread *thread = recorded_thread();
    const struct linked_frame *frame = first;
    uintptr_t floor = (uintptr_t)__builtin_frame_address(0);
    uintptr_t ceiling = thread && floor >= thread->stack.low ? thread->stack.high : 0;
    uint64_t key = 2 * site + 1;
    size_t depth = 1;

    ceiling = ceiling ? ceiling - sizeof *frame : 0;
    while ((uintptr_t)frame > floor && (uintptr_t)frame <= ceiling) {
        key = key * spread + 2 * frame->return_address;
        if (++depth == RAW_HOLDER_DEPTH || !is_thin(frame->return_address, THIN_BYTES))
            break;
        floor = (uintptr_t)frame;
        frame = frame->caller;
    }
    size_t index = index_of(key, 0);
    return atomic_load_explicit(&chain_keys[index], memory_order_acquire) == key
               ? chain_bit | index
               : add_chain(key, site, first, depth);
}

uintptr_t taker_at(uintptr_t site, const struct linked_frame *frame)
{
    return is_recording() && is_thin(site, FIRST_THIN_BYTES) ? chain_at(site, frame) : site;
}

uintptr_t taker_call(uintptr_t taker, size_t depth)
{
    if (!(taker & chain_bit))
        return depth ? 0 : taker;
    atomic_thread_fence(memory_order_acquire);
    return chains[chain_numbers[taker % TABLE_SIZE]][depth];
}
