#include "tool/ingest/wakings.h"

#include "common/base/alloc.h"
#include "tool/ingest/state.h"

/* A thread's way through its sleeps, row by row. */
struct sleeper {
    const struct wait_row *row, *end;
    double sleeps, passed; /* all of them, and those of the rows before `row` */
    size_t samples, placed;
};

static uint32_t waking_under(struct stacks *stacks, uint32_t caller)
{
    raw_frame marker = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_WAKING);

    return stacks_child(stacks, caller, stacks_location(stacks, NONE, marker));
}

static bool is_waking(struct ingest *ingest, size_t index)
{
    const struct sample *sample = &ingest->profile->samples.items[index];

    return sample->flags & SAMPLE_KERNEL && ingest->sample_clocks.items[index].by_perf &&
           sample->stack == waking_under(&ingest->stacks, NONE);
}

/* The stack of the thread's next sample, or NONE. */
static uint32_t next_caller(struct sleeper *sleeper, const struct thread_facts *facts)
{
    double sleeps =
        sleeper->sleeps > (double)facts->sleeps ? sleeper->sleeps : (double)facts->sleeps;
    double place = ((double)sleeper->placed++ + 0.5) / (double)sleeper->samples * sleeps;

    while (sleeper->row != sleeper->end && sleeper->passed + (double)sleeper->row->sleeps <= place)
        sleeper->passed += (double)sleeper->row++->sleeps;
    return sleeper->row != sleeper->end ? sleeper->row->total.stack : NONE;
}

void wakings_place(struct ingest *ingest, size_t first_sample)
{
    struct profile *profile = ingest->profile;
    uint32_t first = VEC_LAST(&ingest->images)->first_thread;
    struct sleeper *sleepers = alloc_array(profile->threads.count - first, sizeof *sleepers);

    VEC_EACH(row, &ingest->waits.rows) {
        struct sleeper *sleeper = &sleepers[row->total.thread - first];
        sleeper->row = sleeper->row ? sleeper->row : row;
        sleeper->end = row + 1;
        sleeper->sleeps += (double)row->sleeps;
    }
    for (size_t i = first_sample; i < profile->samples.count; i++)
        sleepers[profile->samples.items[i].thread - first].samples += is_waking(ingest, i);
    for (size_t i = first_sample; i < profile->samples.count; i++) {
        struct sample *sample = &profile->samples.items[i];
        if (!is_waking(ingest, i))
            continue;
        uint32_t caller =
            next_caller(&sleepers[sample->thread - first], &ingest->threads.items[sample->thread]);
        sample->stack = waking_under(&ingest->stacks, caller);
        sample->flags |= SAMPLE_ESTIMATE;
    }
    free(sleepers);
}
