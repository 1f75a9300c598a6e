/* Hands each record of a stream to the part of ingest that it is for. */
#include "tool/ingest/image.h"

#include <string.h>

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

static void on_account(struct image_reader *reader, uint32_t index,
                       const struct raw_thread *account)
{
    struct profile *profile = reader->ingest->profile;
    struct thread *thread = &profile->threads.items[index];
    struct thread_facts *facts = &reader->ingest->threads.items[index];

    thread->tid = account->tid;
    thread->name =
        arena_copy(&profile->text, account->name, strnlen(account->name, sizeof account->name));
    thread->start_ns = rough_moment(reader->ingest, account->start_ns);
    extend(&thread->end_ns, thread->start_ns);
    extend(&thread->end_ns, rough_moment(reader->ingest, account->seen_ns));
    thread->cpu_ns = sane_ns(account->cpu_ns);
    if (!account->has_ended && sane_ns(account->witnessed_cpu_ns) > thread->cpu_ns)
        thread->cpu_ns = sane_ns(account->witnessed_cpu_ns);
    thread->triggers = (account->triggers & RAW_TRIGGER_PERF ? TRIGGER_PERF : 0) |
                       (account->triggers & RAW_TRIGGER_TIMER ? TRIGGER_TIMER : 0);
    facts->set_up_ns = sane_ns(account->set_up_ns);
    facts->no_space_ns = sane_ns(account->no_space_ns);
    facts->blocked_ns = sane_ns(account->blocked_ns);
    facts->preempted_ns = sane_ns(account->preempted_ns);
    facts->queued_ns = sane_ns(account->queued_ns);
    facts->sleeps = sane_ns(account->sleeps);
    facts->has_account = true;
    facts->has_early_perf = account->triggers & RAW_TRIGGER_EARLY_PERF;
    facts->has_ended = account->has_ended;
}

static void on_spawn(struct image_reader *reader, const struct raw_spawn *spawn)
{
    uint32_t index = thread_of(reader, spawn->thread);
    struct thread_facts *facts = &reader->ingest->threads.items[index];

    facts->spawn_stack = trail_caller(&reader->trail);
    facts->routine = trail_location(&reader->trail, spawn->routine);
}

static void on_sample(struct image_reader *reader, uint32_t thread, const struct raw_sample *raw)
{
    struct profile *profile = reader->ingest->profile;
    struct sample sample = {
        .time_ns = rough_moment(reader->ingest, raw->time_ns),
        .weight_ns = sane_ns(raw->weight_ns),
        .stack = trail_sampled_stack(&reader->trail),
        .thread = thread,
        .flags = (raw->in_kernel ? SAMPLE_KERNEL : 0) | (raw->in_mpi ? SAMPLE_MPI : 0),
        .region = raw->region, /* the stream's number, until regions_finish_image */
    };

    if (raw->in_openmp_wait && VEC_LAST(&reader->trail.steps)->in_openmp)
        sample.flags |= SAMPLE_SPINNING;
    VEC_PUSH(&profile->samples, sample);
    VEC_PUSH(&reader->ingest->sample_clocks,
             (struct sample_clock){sane_ns(raw->clock_ns), raw->by_perf});
    extend(&profile->threads.items[thread].end_ns, sample.time_ns);
    reader->ingest->cut_stacks += VEC_LAST(&reader->trail.steps)->is_cut;
}

static void on_counter(struct image_reader *reader, const struct raw_counter *counter)
{
    executions_read_counter(reader->ingest, trail_object(&reader->trail, counter->place), counter);
}

static void on_mpi_site(struct image_reader *reader, uint32_t thread,
                        const struct raw_mpi_site *raw)
{
    struct mpi_site site = {thread, trail_location(&reader->trail, raw->place), {{0}}, *raw};

    for (size_t i = 0; i < RAW_MPI_CALLERS; i++)
        site.callers.calls[i] =
            raw->callers[i] ? trail_location(&reader->trail, raw->callers[i]) : NONE;
    reader->ingest->threads.items[thread].has_mpi_calls = true;
    VEC_PUSH(&reader->ingest->mpi.sites, site);
}

static void on_wait(struct image_reader *reader, uint32_t thread, const struct raw_wait *raw)
{
    struct wait_places places = {
        .thread = thread,
        .stack = VEC_LAST(&reader->trail.steps)->caller,
        .lock_object = trail_object(&reader->trail, raw->lock),
    };

    for (size_t i = 0; i < RAW_HOLDER_DEPTH; i++)
        places.taker.calls[i] =
            raw->holder[i] ? trail_location(&reader->trail, raw->holder[i]) : NONE;
    reader->ingest->threads.items[thread].has_waits = true;
    if (places.stack == NONE)
        places.stack = trail_sampled_stack(&reader->trail);
    waits_read(reader->ingest, raw, places);
    if (VEC_LAST(&reader->trail.steps)->in_openmp && !wait_kind_is_io(raw->kind))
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
    uint32_t library = trail_object(&reader->trail, raw->runtime);
    size_t depth = (raw->head.size - sizeof *raw) / sizeof *raw->frames;
    struct openmp_team team = {NONE, trail_location(&reader->trail, raw->place), raw->level};

    if (library != NONE)
        map_set(&records->libraries, library, true);
    if (raw->is_body)
        map_set(&records->bodies, team.location, true);
    map_set(&records->numbers, raw->number, (uint32_t)records->teams.count);
    VEC_PUSH(&records->teams, team);
    if (!depth)
        return;
    trail_follow(&reader->trail, &(struct stream_event){.frames = raw->frames, .depth = depth});
    const struct step *last = VEC_LAST(&reader->trail.steps);
    VEC_LAST(&records->teams)->stack = last->in_openmp ? last->outside : last->caller;
}

/* False for a record that belongs to its owner. */
static bool take_ownerless(struct image_reader *reader, const void *record)
{
    switch (((const struct raw_record *)record)->type) {
    case RAW_OBJECT:
        trail_add_object(&reader->trail, record);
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
        heap_read_stack(reader->ingest, trail_caller(&reader->trail), record);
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

void image_take_record(void *context, const struct stream_event *event)
{
    struct image_reader *reader = context;
    const void *record = event->record;

    trail_follow(&reader->trail, event);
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
