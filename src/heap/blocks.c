#include "heap/blocks.h"

#include "heap/callers.h"
#include "heap/room.h"
#include "runtime/core/clock.h"
#include "runtime/core/thread.h"

/* The image's pointer to it is wiped by a fork, so a child begins with no blocks and no locks. */
struct heap {
    struct ledger ledger;
    bool knows_all_blocks; /* so one that it does not know was allocated unseen */
    atomic_bool has_stopped;
    struct lock strays_lock;
    struct allocator strays; /* for all threads that have no state, or no room for their own */
};

static bool is_started;
static uint32_t known_traits;

static void *keep_sparse(void *pages, size_t size)
{
    if (pages)
        SYSCALL(madvise, pages, size, MADV_NOHUGEPAGE);
    return pages;
}

static struct heap *open_heap(void)
{
    struct heap *heap = keep_sparse(map_pages(sizeof *heap), sizeof *heap);

    if (!heap)
        return NULL;
    heap->strays.ledger = &heap->ledger;
    clerk_init(&heap->strays.clerk);
    if (!ledger_open(&heap->ledger, &heap->strays.clerk))
        return NULL;
    heap->ledger.raw->traits = known_traits;
    heap->knows_all_blocks = (known_traits & RAW_HEAP_OTHER_ALLOCATOR) &&
                             recording.image->stream.header->origin == RAW_BY_EXEC;
    return heap;
}

/* NULL if nothing is counted. */
static struct heap *current_heap(void)
{
    struct heap *heap = is_started && is_recording() ? recording.image->heap : NULL;

    return heap && !heap->has_stopped ? heap : NULL;
}

/* The child of a fork opens its own with its first block. */
static struct heap *heap_to_add_to(void)
{
    struct heap *heap = current_heap();

    if (heap || !is_started || !is_recording() || recording.image->heap)
        return heap;

    struct image *image = recording.image;

    if (!image->is_heap_claimed && !atomic_exchange(&image->is_heap_claimed, true))
        image->heap = open_heap();
    if (!image->heap)
        stream_drop(&image->stream, RAW_DROP_HEAP, 1);
    return image->heap;
}

void blocks_start(uint32_t traits)
{
    known_traits = traits;
    is_started = true;
    heap_to_add_to();
}

/* It stays with the thread's block, for the next thread that gets that. NULL without memory. */
static struct allocator *allocator_of(struct heap *heap, struct thread *thread)
{
    struct allocator *allocator = thread->allocator;

    if (allocator == &heap->strays)
        return NULL;
    if (!allocator || allocator->ledger != &heap->ledger) {
        allocator = keep_sparse(room_take_for_cache(sizeof *allocator), sizeof *allocator);
        thread->allocator = allocator ? allocator : &heap->strays;
        if (!allocator)
            return NULL;
        allocator->ledger = &heap->ledger;
        clerk_init(&allocator->clerk);
    }
    if (allocator->clerk.track.owner != thread->number) {
        allocator->clerk.track.owner = thread->number;
        allocator->stack = thread->stack;
        callers_forget(&allocator->callers);
    }
    return allocator;
}

static struct tally *tally_for(struct heap *heap, const struct call_site *site, size_t size)
{
    struct allocator *allocator = thread_current ? allocator_of(heap, thread_current) : NULL;

    if (allocator)
        return callers_tally(allocator, site, size);
    lock_take(&heap->strays_lock);
    struct tally *tally = callers_tally(&heap->strays, site, size);
    lock_release(&heap->strays_lock);
    return tally;
}

static struct raw_heap_total *begin_change(const struct ledger *ledger, struct tally *tally)
{
    struct raw_heap_total *raw = tally->raw;

    lock_take(&tally->lock);
    uint64_t peak_bytes = ledger->raw->peak_bytes;
    raw->at_seen_peak_bytes = raw_heap_at_peak(raw, peak_bytes);
    atomic_signal_fence(memory_order_release); /* the process may be killed between any two */
    raw->seen_peak_bytes = peak_bytes;
    atomic_signal_fence(memory_order_release);
    return raw;
}

/* A block enters its tally before the gauges and leaves it after them, so that another thread's
 * peak never lacks it among the shares. */
static void count_allocation(struct ledger *ledger, struct tally *tally, size_t size)
{
    struct raw_heap_total *raw = begin_change(ledger, tally);

    raw->least_bytes = size < raw->least_bytes ? size : raw->least_bytes;
    raw->greatest_bytes = size > raw->greatest_bytes ? size : raw->greatest_bytes;
    raw->allocations++;
    raw->bytes += size;
    raw->live_blocks++;
    raw->live_bytes += size;
    lock_release(&tally->lock);
    gauge_raise(&tally->origin->gauge, &tally->origin_purse, size);
    if (gauge_raise(&ledger->gauge, tally->process_purse, size))
        atomic_store_explicit(&ledger->raw->peak_ns, clock_now(), memory_order_relaxed);
    if (tally == ledger->unplaced)
        ledger->raw->unplaced++;
}

void blocks_count_free(struct entry block)
{
    struct tally *tally = block.item;
    struct heap *heap = tally ? current_heap() : NULL;

    if (!heap)
        return;
    gauge_lower(&heap->ledger.gauge, tally->process_purse, block.number);
    gauge_lower(&tally->origin->gauge, &tally->origin_purse, block.number);

    struct raw_heap_total *raw = begin_change(&heap->ledger, tally);

    raw->live_blocks--;
    raw->live_bytes -= block.number;
    lock_release(&tally->lock);
}

/* A block that had the address was freed in some way that passes by the wrappers. */
static bool enter(struct heap *heap, struct entry *block)
{
    if (!table_swap(&heap->ledger.blocks, block)) {
        stream_drop(&recording.image->stream, RAW_DROP_HEAP, 1);
        return false;
    }
    if (block->item) {
        heap->ledger.raw->unseen_frees++;
        blocks_count_free(*block);
    }
    return true;
}

void blocks_add(void *address, size_t size, const struct call_site *site)
{
    struct heap *heap = heap_to_add_to();
    struct tally *tally = heap ? tally_for(heap, site, size) : NULL;

    if (tally && enter(heap, &(struct entry){(uintptr_t)address, size, tally}))
        count_allocation(&heap->ledger, tally, size);
}

struct entry blocks_detach(void *address)
{
    struct heap *heap = address ? current_heap() : NULL;

    if (!heap)
        return (struct entry){0};

    struct entry block = table_remove(&heap->ledger.blocks, (uintptr_t)address);

    if (!block.item && heap->knows_all_blocks)
        heap->ledger.raw->unseen_allocations++;
    return block;
}

void blocks_attach(struct entry block)
{
    struct heap *heap = block.item ? current_heap() : NULL;

    if (heap)
        enter(heap, &block);
}

bool blocks_give_way(size_t wanted)
{
    struct heap *heap = current_heap();

    if (!heap || !room_is_in_the_way(wanted, heap->ledger.blocks.bytes))
        return false;
    heap->ledger.raw->traits |= RAW_HEAP_STOPPED;
    heap->has_stopped = true;
    table_close(&heap->ledger.blocks);
    return true;
}
