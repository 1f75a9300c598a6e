/* Reads one process image's stream into the profile. */
#include "common/base/alloc.h"
#include "common/stream/reader.h"
#include "tool/ingest/state.h"

#include <string.h>

/* One frame of the current stack. Sonde's own frames show only as the leaf, where they are its
 * cost; as callers they are not the program's, and are passed over. */
struct step {
    uint32_t location;
    uint32_t caller;  /* the stack that the next frame hangs from */
    uint32_t outside; /* while `in_openmp`: the stack that called that library */
    bool in_openmp;   /* the frames since then are its own, or those of libc or sonde */
    bool is_starting; /* a worker's first frames, which its team's stack replaces */
    bool is_cut;      /* frames are omitted, here or further out */
};

struct image_reader {
    struct ingest *ingest;
    uint32_t number, total;
    uint32_t process;
    struct map objects, threads; /* from the stream's numbers to the profile's */
    VEC(struct step) steps;
    uint32_t last_owner, last_thread;
};

static uint64_t moment(const struct image_reader *reader, uint64_t raw_ns)
{
    uint64_t since_ns = less(raw_ns, reader->ingest->run->start_ns);

    return since_ns < MOST_NS ? since_ns - since_ns % 1000 : 0;
}

static uint64_t duration(uint64_t raw_ns)
{
    return raw_ns < MOST_NS ? raw_ns : 0;
}

static void extend(uint64_t *end_ns, uint64_t moment_ns)
{
    *end_ns = moment_ns > *end_ns ? moment_ns : *end_ns;
}

static void on_header(void *context, const struct raw_header *header)
{
    struct image_reader *reader = context;
    struct ingest *ingest = reader->ingest;
    struct profile *profile = ingest->profile;
    struct process process = {
        .rank = NONE,
        .pid = header->pid,
        .parent_pid = header->parent_pid,
        .name = arena_string(&profile->text, header->name),
        .command = arena_string(&profile->text, header->command),
        .start_ns = moment(reader, header->start_ns),
        .end_ns = header->ending ? moment(reader, header->end_ns) : 0,
    };

    extend(&process.end_ns, process.start_ns);
    reader->process = (uint32_t)profile->processes.count;
    VEC_PUSH(&profile->processes, process);
    VEC_PUSH(&ingest->images, (struct image_facts){
                                  .origin = header->origin,
                                  .ending = header->ending,
                                  .launched_as = header->launched_as,
                                  .start_cpu_ns = duration(header->start_cpu_ns),
                                  .end_cpu_ns = duration(header->end_cpu_ns),
                                  .first_thread = (uint32_t)profile->threads.count,
                                  .main_thread = NONE,
                                  .exact = header->exact,
                                  .trouble_location = NONE,
                              });
    mpi_read_header(ingest, header);
    trace_read_header(ingest, header);
    ingest->regions.clock = header->region_clock;
    ingest->is_translated |= header->is_translated != 0;
    extend(&ingest->tick_ns, header->tick_ns);
    for (int cause = 0; cause < RAW_DROPS; cause++)
        ingest->drops[cause] += duration(header->drops[cause]);
}

static uint32_t thread_of(struct image_reader *reader, uint32_t number)
{
    struct ingest *ingest = reader->ingest;
    struct profile *profile = ingest->profile;
    uint32_t fresh = (uint32_t)profile->threads.count;
    uint32_t index = map_intern(&reader->threads, number, fresh);

    if (index == fresh) {
        uint64_t start_ns = profile->processes.items[reader->process].start_ns;
        VEC_PUSH(&profile->threads, (struct thread){.process = reader->process,
                                                    .name = "",
                                                    .start_ns = start_ns,
                                                    .end_ns = start_ns});
        VEC_PUSH(&ingest->threads,
                 (struct thread_facts){.number = number, .spawn_stack = NONE, .routine = NONE});
        VEC_LAST(&ingest->images)->thread_count++;
        if (number == 1)
            VEC_LAST(&ingest->images)->main_thread = index;
    }
    return index;
}

static uint32_t location_of(struct image_reader *reader, raw_frame frame)
{
    uint32_t object = map_find(&reader->objects, raw_frame_object(frame));

    return stacks_location(&reader->ingest->stacks, object, frame);
}

/* The OpenMP library shows only where it is doing something itself, so the program's stacks are the
 * same in all of a team's threads. */
static void pass_openmp(struct image_reader *reader, struct step *step)
{
    const struct ingest *ingest = reader->ingest;
    uint32_t object = ingest->profile->locations.items[step->location].object;

    if (map_find(&ingest->openmp.libraries, object) != NONE) {
        step->outside = step->in_openmp ? step->outside : step->caller;
        step->in_openmp = true;
        step->is_starting = false;
    } else if (!stacks_is_support(&ingest->stacks, object)) {
        step->caller = step->in_openmp ? step->outside : step->caller;
        step->in_openmp = step->is_starting = false;
    }
}

static struct step first_step_of_worker(const struct image_reader *reader, raw_frame marker)
{
    const struct openmp_team *team = openmp_team(&reader->ingest->openmp, raw_marked_team(marker));

    if (!team || team->stack == NONE)
        return (struct step){.caller = NONE};
    return (struct step){.location = team->location, .caller = team->stack, .is_starting = true};
}

static void follow_stack(struct image_reader *reader, const struct stream_event *event)
{
    const raw_frame omitted = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_FRAMES_OMITTED);
    struct stacks *stacks = &reader->ingest->stacks;

    reader->steps.count = event->unchanged;
    for (size_t i = event->unchanged; i < event->depth; i++) {
        struct step step = i ? *VEC_LAST(&reader->steps) : (struct step){.caller = NONE};
        if (i == 0 && event->depth > 1 && raw_marked_team(event->frames[0])) {
            VEC_PUSH(&reader->steps, first_step_of_worker(reader, event->frames[0]));
            continue;
        }
        step.location = location_of(reader, event->frames[i]);
        if (reader->ingest->openmp.teams.count)
            pass_openmp(reader, &step);
        step.is_cut |= event->frames[i] == omitted;
        if (!stacks_is_own(stacks, step.location) && !step.is_starting)
            step.caller = stacks_child(stacks, step.caller, step.location);
        VEC_PUSH(&reader->steps, step);
    }
}

static uint32_t sampled_stack(struct image_reader *reader)
{
    struct stacks *stacks = &reader->ingest->stacks;
    const struct step *leaf = VEC_LAST(&reader->steps);

    return stacks_is_own(stacks, leaf->location)
               ? stacks_child(stacks, leaf->caller,
                              stacks_label(stacks, "[sonde itself]", FUNCTION_MARKER))
               : leaf->caller;
}

static void on_account(struct image_reader *reader, uint32_t index,
                       const struct raw_thread *account)
{
    struct profile *profile = reader->ingest->profile;
    struct thread *thread = &profile->threads.items[index];
    struct thread_facts *facts = &reader->ingest->threads.items[index];

    thread->tid = account->tid;
    thread->name =
        arena_copy(&profile->text, account->name, strnlen(account->name, sizeof account->name));
    thread->start_ns = moment(reader, account->start_ns);
    extend(&thread->end_ns, thread->start_ns);
    extend(&thread->end_ns, moment(reader, account->seen_ns));
    thread->cpu_ns = duration(account->cpu_ns);
    thread->triggers = (account->triggers & RAW_TRIGGER_PERF ? TRIGGER_PERF : 0) |
                       (account->triggers & RAW_TRIGGER_TIMER ? TRIGGER_TIMER : 0);
    facts->no_space_ns = duration(account->no_space_ns);
    facts->blocked_ns = duration(account->blocked_ns);
    facts->preempted_ns = duration(account->preempted_ns);
    facts->queued_ns = duration(account->queued_ns);
    facts->sleeps = duration(account->sleeps);
    facts->has_account = true;
    facts->has_ended = account->has_ended;
}

static void on_spawn(struct image_reader *reader, const struct raw_spawn *spawn)
{
    uint32_t index = thread_of(reader, spawn->thread);
    struct thread_facts *facts = &reader->ingest->threads.items[index];

    facts->spawn_stack = reader->steps.count ? VEC_LAST(&reader->steps)->caller : NONE;
    facts->routine = location_of(reader, spawn->routine);
}

static void on_sample(struct image_reader *reader, uint32_t thread, const struct raw_sample *raw)
{
    struct profile *profile = reader->ingest->profile;
    struct sample sample = {
        .time_ns = moment(reader, raw->time_ns),
        .weight_ns = duration(raw->weight_ns),
        .stack = sampled_stack(reader),
        .thread = thread,
        .flags = (raw->in_kernel ? SAMPLE_KERNEL : 0) | (raw->in_mpi ? SAMPLE_MPI : 0),
        .region = raw->region, /* the stream's number, until regions_finish_image */
    };

    if (raw->in_openmp_wait && VEC_LAST(&reader->steps)->in_openmp)
        sample.flags |= SAMPLE_OPENMP_WAIT;
    VEC_PUSH(&profile->samples, sample);
    extend(&profile->threads.items[thread].end_ns, sample.time_ns);
    reader->ingest->cut_stacks += VEC_LAST(&reader->steps)->is_cut;
}

static void on_object(struct image_reader *reader, const struct raw_object *object)
{
    if (object->number == RAW_OBJECT_NONE || object->number >= RAW_OBJECT_MARKER)
        return;
    uint32_t index = stacks_object(&reader->ingest->stacks, object);
    if (index != NONE)
        map_set(&reader->objects, object->number, index);
}

static void on_counter(struct image_reader *reader, const struct raw_counter *counter)
{
    executions_read_counter(reader->ingest,
                            map_find(&reader->objects, raw_frame_object(counter->place)), counter);
}

static void on_mpi_site(struct image_reader *reader, uint32_t thread,
                        const struct raw_mpi_site *raw)
{
    reader->ingest->threads.items[thread].has_mpi_calls = true;
    VEC_PUSH(&reader->ingest->mpi.sites,
             (struct mpi_site){thread, location_of(reader, raw->place), *raw});
}

static void on_wait(struct image_reader *reader, uint32_t thread, const struct raw_wait *raw)
{
    struct wait_places places = {
        .thread = thread,
        .stack = VEC_LAST(&reader->steps)->caller,
        .lock_object = map_find(&reader->objects, raw_frame_object(raw->lock)),
    };

    for (size_t i = 0; i < RAW_HOLDER_DEPTH; i++)
        places.taker.calls[i] = raw->holder[i] ? location_of(reader, raw->holder[i]) : NONE;
    reader->ingest->threads.items[thread].has_waits = true;
    if (places.stack == NONE)
        places.stack = sampled_stack(reader);
    waits_read(reader->ingest, raw, places);
    if (VEC_LAST(&reader->steps)->in_openmp && !wait_kind_is_io(raw->kind))
        VEC_LAST(&reader->ingest->waits.rows)->total.kind = WAIT_OPENMP;
}

static void on_wait_event(struct image_reader *reader, uint32_t thread,
                          const struct raw_wait_event *raw)
{
    reader->ingest->threads.items[thread].has_waits = true;
    VEC_PUSH(&reader->ingest->waits.moments,
             (struct wait_moment){thread, raw->wait, raw->start_ns, raw->wall_ns});
}

static void on_heap_total(struct image_reader *reader, const struct stream_event *event)
{
    uint32_t thread = event->owner ? thread_of(reader, event->owner) : NONE;

    VEC_PUSH(&reader->ingest->heap.tallies,
             (struct heap_tally){thread, *(const struct raw_heap_total *)event->record});
}

static void on_team(struct image_reader *reader, const struct raw_team *raw)
{
    struct openmp_records *records = &reader->ingest->openmp;
    uint32_t library = map_find(&reader->objects, raw_frame_object(raw->runtime));
    size_t depth = (raw->head.size - sizeof *raw) / sizeof *raw->frames;
    struct openmp_team team = {NONE, location_of(reader, raw->place), raw->level};

    if (library != NONE)
        map_set(&records->libraries, library, true);
    if (raw->is_body)
        map_set(&records->bodies, team.location, true);
    map_set(&records->numbers, raw->number, (uint32_t)records->teams.count);
    VEC_PUSH(&records->teams, team);
    if (!depth)
        return;
    follow_stack(reader, &(struct stream_event){.frames = raw->frames, .depth = depth});
    const struct step *last = VEC_LAST(&reader->steps);
    VEC_LAST(&records->teams)->stack = last->in_openmp ? last->outside : last->caller;
}

/* False for a record that belongs to its owner. */
static bool take_ownerless(struct image_reader *reader, const void *record)
{
    switch (((const struct raw_record *)record)->type) {
    case RAW_OBJECT:
        on_object(reader, record);
        return true;
    case RAW_SLIP:
        regions_read_slip(&reader->ingest->regions, record);
        return true;
    case RAW_PUBLISHED:
        counts_read_published(reader->ingest, record);
        return true;
    case RAW_COUNTER:
        on_counter(reader, record);
        return true;
    case RAW_TEAM:
        on_team(reader, record);
        return true;
    case RAW_MPI_RANK:
        reader->ingest->mpi.rank = *(const struct raw_mpi_rank *)record;
        return true;
    case RAW_MPI_TRAFFIC:
        VEC_PUSH(&reader->ingest->mpi.traffic, *(const struct raw_mpi_traffic *)record);
        return true;
    case RAW_HEAP:
        heap_read(reader->ingest, record);
        return true;
    case RAW_HEAP_STACK:
        heap_read_stack(reader->ingest,
                        reader->steps.count ? VEC_LAST(&reader->steps)->caller : NONE, record);
        return true;
    case RAW_TRACE_NAME:
        trace_read_name(reader->ingest, record);
        return true;
    case RAW_MESSAGE:
        messages_add(&reader->ingest->trace.messages, record);
        return true;
    case RAW_TRACE:
        trace_read_events(reader->ingest, record);
        return true;
    case RAW_HARVEST:
        executions_read_harvest(&reader->ingest->executions, record);
        return true;
    default:
        return false;
    }
}

static void on_event(void *context, const struct stream_event *event)
{
    struct image_reader *reader = context;
    const void *record = event->record;

    follow_stack(reader, event);
    if (event->record->type == RAW_HEAP_TOTAL) {
        on_heap_total(reader, event);
        return;
    }
    if (take_ownerless(reader, event->record))
        return;
    if (event->owner != reader->last_owner || reader->last_thread == NONE) {
        reader->last_owner = event->owner;
        reader->last_thread = thread_of(reader, event->owner);
    }
    switch (event->record->type) {
    case RAW_SAMPLE:
        on_sample(reader, reader->last_thread, record);
        break;
    case RAW_THREAD:
        on_account(reader, reader->last_thread, record);
        break;
    case RAW_REGION:
        reader->ingest->threads.items[reader->last_thread].has_regions = true;
        regions_read_node(&reader->ingest->regions, reader->last_thread, record);
        break;
    case RAW_COUNTS:
        reader->ingest->threads.items[reader->last_thread].has_counts = true;
        counts_read(reader->ingest, reader->last_thread, record);
        break;
    case RAW_MPI_SITE:
        on_mpi_site(reader, reader->last_thread, record);
        break;
    case RAW_WAIT:
        on_wait(reader, reader->last_thread, record);
        break;
    case RAW_WAIT_EVENT:
        on_wait_event(reader, reader->last_thread, record);
        break;
    case RAW_SHARE:
        reader->ingest->threads.items[reader->last_thread].has_teams = true;
        VEC_PUSH(&reader->ingest->openmp.shares,
                 (struct openmp_share){reader->last_thread, *(const struct raw_share *)record});
        break;
    case RAW_SPAWN:
        on_spawn(reader, record);
        break;
    default:
        break;
    }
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
        image->trouble_location = location_of(reader, image->exact.trouble_place);
    if (!is_whole && !image->exact.trouble)
        image->exact.trouble = RAW_TROUBLE_DAMAGED;
}

void ingest_image(struct ingest *ingest, const char *path, uint32_t number, uint32_t total)
{
    struct image_reader reader = {
        .ingest = ingest, .number = number, .total = total, .last_thread = NONE};
    struct stream_visitor visitor = {on_header, on_event, on_progress, &reader};
    size_t first_sample = ingest->profile->samples.count;
    size_t first_timer = ingest->profile->region_timers.count;
    enum stream_state state = stream_read(path, &visitor);

    ingest->damaged_streams += state == STREAM_DAMAGED || state == STREAM_UNUSABLE;
    if (state == STREAM_WHOLE || state == STREAM_DAMAGED) {
        drop_unborn_threads(ingest, first_sample);
        finish_process(ingest);
        waits_finish_image(ingest, end_of_image(ingest));
        trace_finish_image(ingest, end_of_image(ingest));
        regions_finish_image(&ingest->regions, first_sample, end_of_image(ingest));
        mpi_finish_image(ingest, end_of_image(ingest));
        heap_finish_image(ingest);
        openmp_finish_image(ingest, end_of_image(ingest));
        counts_finish_image(ingest, first_timer);
        finish_executions(&reader, state);
    }
    map_free(&reader.objects);
    map_free(&reader.threads);
    VEC_FREE(&reader.steps);
}
