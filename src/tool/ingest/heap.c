#include "tool/ingest/state.h"

void heap_read(struct ingest *ingest, const struct raw_heap *raw)
{
    struct heap_records *heap = &ingest->heap;
    const char *program = VEC_LAST(&ingest->profile->processes)->name;

    heap->is_recorded = true;
    heap->peak_bytes = raw->peak_bytes;
    heap->peak_ns = less(raw->peak_ns, ingest->run->start_ns);
    heap->unplaced += raw->unplaced;
    if (raw->bypasses & RAW_HEAP_OWN_MALLOC)
        heap->own_malloc_program = program;
    if (raw->bypasses & RAW_HEAP_OWN_NEW)
        heap->own_new_program = program;
}

void heap_read_stack(struct ingest *ingest, uint32_t stack, const struct raw_heap_stack *raw)
{
    struct heap_records *heap = &ingest->heap;

    if (stack == NONE)
        return;
    map_set(&heap->numbers, raw->number, (uint32_t)heap->origins.count);
    VEC_PUSH(&heap->origins, (struct heap_origin){stack, raw->peak_bytes});
}

static void add_total(struct ingest *ingest, const struct heap_tally *tally)
{
    const struct heap_records *heap = &ingest->heap;
    const struct raw_heap_total *raw = &tally->raw;
    uint32_t index = map_find(&heap->numbers, raw->stack);
    struct heap_origin origin = {0};

    if (index != NONE)
        origin = heap->origins.items[index];
    else
        origin.stack =
            stacks_child(&ingest->stacks, NONE,
                         stacks_label(&ingest->stacks, "[callers unknown]", FUNCTION_MARKER));

    struct heap_total total = {
        .heap = (uint32_t)ingest->profile->heaps.count,
        .thread = tally->thread,
        .stack = origin.stack,
        .allocations = raw->allocations,
        .bytes = raw->bytes,
        .least_bytes = raw->least_bytes,
        .greatest_bytes = raw->greatest_bytes,
        .leaks = raw->live_blocks,
        .leaked_bytes = raw->live_bytes,
        .at_peak_bytes = raw_heap_at_peak(raw, heap->peak_bytes),
        .stack_peak_bytes = origin.peak_bytes,
    };

    VEC_PUSH(&ingest->profile->heap_totals, total);
}

void heap_finish_image(struct ingest *ingest)
{
    struct heap_records *heap = &ingest->heap;
    struct profile *profile = ingest->profile;

    if (heap->is_recorded) {
        VEC_EACH(tally, &heap->tallies)
            if (tally->raw.allocations)
                add_total(ingest, tally);
        VEC_PUSH(&profile->heaps, (struct heap){(uint32_t)profile->processes.count - 1,
                                                heap->peak_bytes, sane_ns(heap->peak_ns)});
    }
    heap->is_recorded = false;
    heap->origins.count = heap->tallies.count = 0;
    map_free(&heap->numbers);
}

void heap_end(struct ingest *ingest)
{
    struct heap_records *heap = &ingest->heap;
    struct profile *profile = ingest->profile;

    if (heap->own_malloc_program)
        profile_add_note(profile, "own_malloc",
                         "%s has a malloc of its own, so the heap's figures hold only what that "
                         "passes on to the C library.",
                         heap->own_malloc_program);
    if (heap->own_new_program)
        profile_add_note(profile, "own_new",
                         "The allocator of %s has its own operator new, so the heap's figures lack "
                         "what C++ allocates with it.",
                         heap->own_new_program);
    profile_add_drop(profile, "heap_stacks", heap->unplaced);
    if (heap->unplaced)
        profile_add_note(profile, "heap_stacks",
                         "Some allocations found no room for their stack (see --max-raw). They "
                         "are counted under [callers unknown].");
    VEC_FREE(&heap->origins);
    VEC_FREE(&heap->tallies);
}
