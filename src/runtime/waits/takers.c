#include "runtime/waits/takers.h"

#include "common/base/bulky.h"
#include "common/base/map_once.h"
#include "runtime/core/thread.h"
#include "runtime/waits/holders.h"
#include "runtime/waits/thin_x86_64.h"

enum { TABLE_BITS = 13, TABLE_SIZE = 1 << TABLE_BITS, MOST_PROBES = 8 };
/* The code that may follow the call, in the function that calls libc and in those above it. */
enum { FIRST_THIN_BYTES = 32, THIN_BYTES = 112 };
enum { CHAIN_BEING_WRITTEN = 2 };

static const uint64_t chain_bit = 1ULL << TAKER_CHAIN_BIT, thin_bit = 1ULL << 63;
static const uint64_t spread = 0x9e3779b97f4a7c15ULL;

/* Both tables only fill. A site is a return address, with `thin_bit` if its caller is wanted. */
BULKY static _Atomic uint64_t sites[TABLE_SIZE];
struct chain_table {
    struct taker_chain chains[TAKER_CHAINS]; /* first, for taker_chain_numbered */
    _Atomic uint64_t keys[TABLE_SIZE];       /* odd, once the chain is written */
    uint32_t numbers[TABLE_SIZE];
};
static _Atomic uint32_t chain_count;
void *_Atomic taker_chains, *_Atomic holders;
_Static_assert((int)TAKER_CHAINS >= TABLE_SIZE, "each key has its chain");

/* After a refusal only a rare call asks again, so that taking a lock stays cheap. */
static void *table_at(void *_Atomic *place, size_t size)
{
    enum { CALLS_BETWEEN_TRIES = 1 << 14 };
    static _Thread_local unsigned calls_to_skip;
    void *table = *place;

    if (table || !is_recording())
        return table;
    if (calls_to_skip)
        calls_to_skip--;
    else if (!(table = map_once(place, size)))
        calls_to_skip = CALLS_BETWEEN_TRIES;
    return table;
}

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

static uint32_t write_chain(const struct linked_frame *own, uint32_t depth)
{
    uint32_t number = atomic_fetch_add(&chain_count, 1);
    struct taker_chain *chain = taker_chain_numbered(number);
    const struct linked_frame *frame = own;

    chain->depth = depth;
    for (size_t i = 0; i < depth; i++, frame = frame->caller) {
        chain->calls[i] = frame->return_address;
        chain->heights[i] = (uint32_t)((uintptr_t)frame - (uintptr_t)own);
    }
    return number;
}

static uintptr_t find_chain(uint64_t key, const struct linked_frame *own, uint32_t depth)
{
    struct chain_table *table = table_at(&taker_chains, sizeof *table);

    for (size_t probe = 0; table && probe < MOST_PROBES; probe++) {
        size_t index = index_of(key, probe);
        uint64_t known = atomic_load(&table->keys[index]);
        if (!known &&
            atomic_compare_exchange_strong(&table->keys[index], &known, CHAIN_BEING_WRITTEN)) {
            table->numbers[index] = write_chain(own, depth);
            atomic_store(&table->keys[index], key);
            known = key;
        }
        if (known == key)
            return chain_bit | table->numbers[index];
    }
    return 0;
}

/* The tables vouch for each frame, but code can be replaced: so only the thread's stack is read. */
static __attribute__((noinline)) uintptr_t chain_at(const struct linked_frame *own)
{
    const struct thread *thread = recorded_thread();
    const struct linked_frame *frame = own;
    uintptr_t top = thread && (uintptr_t)own >= thread->stack.low ? thread->stack.high : 0;
    uint64_t key = 2 * own->return_address + 1;
    uint32_t depth = 1;

    while (frame->caller && (uintptr_t)frame->caller > (uintptr_t)frame &&
           (uintptr_t)frame->caller < top && top - (uintptr_t)frame->caller >= sizeof *frame) {
        frame = frame->caller;
        key = key * spread + 2 * frame->return_address;
        if (++depth == RAW_HOLDER_DEPTH || !is_thin(frame->return_address, THIN_BYTES))
            break;
    }
    return find_chain(key, own, depth);
}

uintptr_t taker_at(const struct linked_frame *own)
{
    uintptr_t site = own->return_address;

    return is_recording() && is_thin(site, FIRST_THIN_BYTES) ? chain_at(own) : site;
}

uintptr_t taker_call(uintptr_t taker, size_t depth)
{
    if (!(taker & chain_bit))
        return depth ? 0 : taker;
    atomic_thread_fence(memory_order_acquire);
    return taker_chain_numbered(taker % TAKER_CHAINS)->calls[depth];
}

void holder_note_first(const void *lock, const struct linked_frame *own)
{
    void *words = table_at(&holders, sizeof(uint64_t) << HOLDER_INDEX_BITS);

    if (words) {
        struct holder_place place = holder_place(words, lock);
        atomic_store_explicit(place.word, place.tag | taker_at(own), memory_order_release);
    }
}
