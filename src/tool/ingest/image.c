/* Reads one process image's stream into the profile: its header, and what its end settles. */
#include "tool/ingest/image.h"

#include "common/base/alloc.h"

#include <string.h>

static void on_header(void *context, const struct raw_header *header)
{
    struct image_reader *reader = context;
    struct ingest *ingest = reader->ingest;
    struct profile *profile = ingest->profile;
    bool is_cut = strlen(header->command) == sizeof header->command - 1;
    struct process process = {
        .rank = NONE,
        .pid = header->pid,
        .parent_pid = header->parent_pid,
        .name = arena_string(&profile->text, header->name),
        .command = arena_format(&profile->text, "%s%s", header->command, is_cut ? "..." : ""),
        .start_ns = rough_moment(reader->ingest, header->start_ns),
        .end_ns = header->ending ? rough_moment(reader->ingest, header->end_ns) : 0,
    };

    extend(&process.end_ns, process.start_ns);
    reader->process = (uint32_t)profile->processes.count;
    VEC_PUSH(&profile->processes, process);
    VEC_PUSH(&ingest->images, (struct image_facts){
                                  .origin = header->origin,
                                  .ending = header->ending,
                                  .launched_as = header->launched_as,
                                  .start_cpu_ns = sane_ns(header->start_cpu_ns),
                                  .end_cpu_ns = sane_ns(header->end_cpu_ns),
                                  .asides = header->asides,
                                  .start_faults = header->start_faults,
                                  .most_resident_kib = header->most_resident_kib,
                                  .first_thread = (uint32_t)profile->threads.count,
                                  .main_thread = NONE,
                                  .exact = header->exact,
                                  .trouble_location = NONE,
                              });
    mpi_read_header(ingest, header);
    heap_read_header(ingest, header);
    trace_read_header(ingest, header);
    ingest->regions.clock = header->region_clock;
    ingest->is_translated |= header->is_translated != 0;
    extend(&ingest->tick_ns, header->tick_ns);
    for (int cause = 0; cause < RAW_DROPS; cause++)
        ingest->drops[cause] += sane_ns(header->drops[cause]);
}

static void on_progress(void *context, double share_done)
{
    const struct image_reader *reader = context;
    const struct ingest_options *options = reader->ingest->options;

    if (options->progress)
        options->progress(options->context, "reading samples",
                          (reader->number + share_done) / reader->total);
}

/* Takes out the threads that were announced but never ran, since starting them failed. */
static void drop_unborn_threads(struct ingest *ingest, size_t first_sample)
{
    struct profile *profile = ingest->profile;
    struct image_facts *image = VEC_LAST(&ingest->images);
    uint32_t first = image->first_thread, kept = first;
    uint32_t *moved = alloc_array(image->thread_count, sizeof *moved);

    for (size_t i = first_sample; i < profile->samples.count; i++)
        moved[profile->samples.items[i].thread - first] = true;
    for (uint32_t i = first; i < profile->threads.count; i++) {
        bool ran = moved[i - first] || ingest->threads.items[i].has_waits ||
                   ingest->threads.items[i].has_account || ingest->threads.items[i].has_regions ||
                   ingest->threads.items[i].has_counts || ingest->threads.items[i].has_teams ||
                   ingest->threads.items[i].has_mpi_calls;
        moved[i - first] = ran ? kept : NONE;
        profile->threads.items[kept] = profile->threads.items[i];
        ingest->threads.items[kept] = ingest->threads.items[i];
        kept += ran;
    }
    for (size_t i = first_sample; i < profile->samples.count; i++)
        profile->samples.items[i].thread = moved[profile->samples.items[i].thread - first];
    VEC_EACH(node, &ingest->regions.nodes)
        node->thread = moved[node->thread - first];
    VEC_EACH(row, &ingest->waits.rows)
        row->total.thread = moved[row->total.thread - first];
    VEC_EACH(call, &ingest->waits.moments)
        call->thread = moved[call->thread - first];
    VEC_EACH(share, &ingest->openmp.shares)
        share->thread = moved[share->thread - first];
    VEC_EACH(site, &ingest->mpi.sites)
        site->thread = moved[site->thread - first];
    VEC_EACH(tally, &ingest->heap.tallies)
        tally->thread = tally->thread == NONE ? NONE : moved[tally->thread - first];
    VEC_EACH(count, &ingest->counts.read)
        count->thread = count->thread == NONE ? NONE : moved[count->thread - first];
    if (image->main_thread != NONE)
        image->main_thread = moved[image->main_thread - first];
    profile->threads.count = ingest->threads.count = kept;
    image->thread_count = kept - first;
    free(moved);
}

static void finish_process(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    struct process *process = VEC_LAST(&profile->processes);

    for (size_t i = VEC_LAST(&ingest->images)->first_thread; i < profile->threads.count; i++) {
        struct thread *thread = &profile->threads.items[i];
        extend(&process->end_ns, thread->end_ns);
        if (!thread->name[0])
            thread->name = process->name;
    }
}

/* On CLOCK_MONOTONIC. A killed process cannot say when it ended, but sonde saw the program's own
 * end; of any other there is only its last sign of life. */
static uint64_t end_of_image(const struct ingest *ingest)
{
    const struct process *process = VEC_LAST(&ingest->profile->processes);
    const struct raw_run *run = ingest->run;

    return !VEC_LAST(&ingest->images)->ending && process->pid == run->root_pid && run->finished
               ? run->end_ns
               : run->start_ns + process->end_ns;
}

static void finish_executions(struct image_reader *reader, enum stream_state state)
{
    struct image_facts *image = VEC_LAST(&reader->ingest->images);
    bool is_whole = executions_finish_image(reader->ingest) && state == STREAM_WHOLE;

    if (image->exact.trouble_place)
        image->trouble_location = trail_location(&reader->trail, image->exact.trouble_place);
    if (!is_whole && !image->exact.trouble)
        image->exact.trouble = RAW_TROUBLE_DAMAGED;
}

void ingest_image(struct ingest *ingest, struct stream_index *index, uint32_t number)
{
    struct image_reader reader = {.ingest = ingest,
                                  .trail = {.ingest = ingest},
                                  .number = number,
                                  .total = (uint32_t)index->streams.count,
                                  .last_thread = NONE};
    struct stream_visitor visitor = {on_header, image_take_record, on_progress, &reader};
    size_t first_sample = ingest->profile->samples.count;
    size_t first_timer = ingest->profile->region_timers.count;
    enum stream_state state = stream_read(index, number, &visitor);

    ingest->damaged_streams += state != STREAM_WHOLE;
    if (state != STREAM_UNUSABLE) {
        drop_unborn_threads(ingest, first_sample);
        finish_process(ingest);
        waits_finish_image(ingest, first_sample, end_of_image(ingest));
        trace_finish_image(ingest, end_of_image(ingest));
        regions_finish_image(&ingest->regions, first_sample, end_of_image(ingest));
        mpi_finish_image(ingest, end_of_image(ingest));
        heap_finish_image(ingest);
        openmp_finish_image(ingest, end_of_image(ingest));
        counts_finish_image(ingest, first_timer);
        finish_executions(&reader, state);
    }
    map_free(&reader.threads);
    trail_free(&reader.trail);
}
