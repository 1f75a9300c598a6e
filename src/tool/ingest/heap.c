#include "tool/ingest/state.h"

#include <inttypes.h>

static void note_gap_if(bool is_there, struct ingest *ingest, enum heap_gap gap)
{
    if (is_there) {
        ingest->heap.program_with[gap] = VEC_LAST(&ingest->profile->processes)->name;
        ingest->heap.has_gap = true;
    }
}

void heap_read_header(struct ingest *ingest, const struct raw_header *header)
{
    ingest->heap.resident_peak_bytes = header->peak_resident_bytes;
    ingest->heap.has_gap = header->drops[RAW_DROP_HEAP] != 0;
    note_gap_if(header->has_unseen_calls, ingest, GAP_UNSEEN_CALLS);
}

void heap_read(struct ingest *ingest, const struct raw_heap *raw)
{
    struct heap_records *heap = &ingest->heap;
    uint32_t traits = raw->traits;
    /* Blocks that found no room are unknown when they are freed. */
    bool tells_unseen = !heap->has_gap && !(traits & ~RAW_HEAP_OTHER_ALLOCATOR);

    heap->is_recorded = true;
    heap->has_stopped = traits & RAW_HEAP_STOPPED;
    heap->peak_bytes = raw->peak_bytes;
    heap->peak_ns = less(raw->peak_ns, ingest->run->start_ns);
    heap->unplaced += raw->unplaced;
    note_gap_if(traits & RAW_HEAP_OWN_MALLOC, ingest, GAP_OWN_MALLOC);
    note_gap_if(traits & RAW_HEAP_EXTRAS_UNSEEN, ingest, GAP_OWN_NEW);
    note_gap_if(traits & RAW_HEAP_GO, ingest, GAP_GO);
    note_gap_if(heap->has_stopped, ingest, GAP_STOPPED);
    if (tells_unseen) {
        heap->unseen_allocations += sane_ns(raw->unseen_allocations);
        heap->unseen_frees += sane_ns(raw->unseen_frees);
        note_gap_if(raw->unseen_allocations || raw->unseen_frees, ingest, GAP_OTHER_CALLS);
    }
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
        .leaks = heap->has_stopped ? 0 : raw->live_blocks,
        .leaked_bytes = heap->has_stopped ? 0 : raw->live_bytes,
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
        VEC_PUSH(&profile->heaps, (struct heap){.process = (uint32_t)profile->processes.count - 1,
                                                .peak_bytes = heap->peak_bytes,
                                                .peak_ns = sane_ns(heap->peak_ns),
                                                .resident_peak_bytes = heap->resident_peak_bytes});
    }
    heap->is_recorded = false;
    heap->origins.count = heap->tallies.count = 0;
    map_free(&heap->numbers);
}

static void add_gap_notes(struct profile *profile, const struct heap_records *heap)
{
    static const struct {
        const char *kind, *text;
    } notes[HEAP_GAPS] = {
        [GAP_UNSEEN_CALLS] = {"unseen_calls",
                              "loaded a library whose calls of the C library sonde could not all "
                              "see, so its threads, waits, I/O or allocations may be lacking."},
        [GAP_OWN_MALLOC] = {"own_malloc", "has a malloc of its own, so the heap's figures hold "
                                          "only what that passes on to the C library."},
        [GAP_OWN_NEW] = {"own_new", "has an allocator whose operator new and other calls of its "
                                    "own sonde could not see, so the heap's figures lack them."},
        [GAP_GO] = {"go_heap", "is in Go, whose own heap is not in the heap's figures: they hold "
                               "only what its C code allocates."},
        [GAP_STOPPED] = {"heap_stopped",
                         "reached its limit on memory, so sonde gave up its table of blocks. The "
                         "heap's figures end there, and its leaks are unknown."},
    };

    for (int gap = 0; gap < HEAP_GAPS; gap++)
        if (heap->program_with[gap] && notes[gap].kind)
            profile_add_note(profile, notes[gap].kind, "%s %s", heap->program_with[gap],
                             notes[gap].text);
    if (heap->program_with[GAP_OTHER_CALLS])
        profile_add_note(profile, "unseen_blocks",
                         "In %s, at least %" PRIu64 " allocations and %" PRIu64 " frees passed "
                         "sonde by. The heap's figures lack the former, and count the latter's "
                         "blocks as live until their address is used again.",
                         heap->program_with[GAP_OTHER_CALLS], heap->unseen_allocations,
                         heap->unseen_frees);
}

void heap_end(struct ingest *ingest)
{
    struct heap_records *heap = &ingest->heap;
    struct profile *profile = ingest->profile;

    add_gap_notes(profile, heap);
    profile_add_drop(profile, "heap_stacks", heap->unplaced);
    if (heap->unplaced)
        profile_add_note(profile, "heap_stacks",
                         "Some allocations found no room for their stack (see --max-raw). They "
                         "are counted under [callers unknown].");
    VEC_FREE(&heap->origins);
    VEC_FREE(&heap->tallies);
}
