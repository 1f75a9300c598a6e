#include "tool/ingest/waits.h"

#include "common/base/alloc.h"
#include "tool/ingest/state.h"
#include "tool/ingest/stdio_calls.h"
#include "tool/ingest/wakings.h"
#include "tool/result/program_frames.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Equal texts get one address. */
static const char *kept_text(struct ingest *ingest, const char *text, size_t length)
{
    struct wait_records *waits = &ingest->waits;
    uint32_t fresh = (uint32_t)waits->kept_texts.count;
    uint32_t index = bytes_map_intern(&waits->texts, text, length, fresh);

    if (index == fresh)
        VEC_PUSH(&waits->kept_texts, arena_copy(&ingest->profile->text, text, length));
    return waits->kept_texts.items[index];
}

static uint32_t variable_at(struct wait_records *waits, uint32_t object, uint64_t address)
{
    uint32_t fresh = (uint32_t)waits->variables.count;
    uint32_t index = map_intern(&waits->variable_by_place, raw_frame_make(object, address), fresh);

    if (index == fresh)
        VEC_PUSH(&waits->variables, (struct variable){object, address, NULL});
    return index;
}

static uint32_t taker_number(struct wait_records *waits, const struct taker *taker)
{
    uint32_t fresh = (uint32_t)waits->takers.count;
    uint32_t index = bytes_map_intern(&waits->taker_by_calls, taker, sizeof *taker, fresh);

    if (index == fresh)
        VEC_PUSH(&waits->takers, *taker);
    return index;
}

void waits_read(struct ingest *ingest, const struct raw_wait *raw, struct wait_places places)
{
    struct stacks *stacks = &ingest->stacks;
    char address[sizeof "0x" + 16];
    const char *object = raw->file;
    struct wait_row row = {
        .total = {.thread = places.thread,
                  .stack = places.stack,
                  .holder = places.taker.calls[0] == NONE
                                ? NONE
                                : taker_number(&ingest->waits, &places.taker),
                  .kind = raw->kind,
                  .call = kept_text(ingest, raw->call, strnlen(raw->call, sizeof raw->call)),
                  .calls = sane_ns(raw->calls),
                  .wall_ns = sane_ns(raw->wall_ns),
                  .blocked_ns = least(raw->asleep_ns, sane_ns(raw->wall_ns)),
                  .bytes = raw->bytes,
                  .is_wall_estimate = raw->estimates & RAW_ESTIMATED_WALL,
                  .is_blocked_estimate = raw->estimates & RAW_ESTIMATED_SLEEP},
        .number = raw->number,
        .lock = NONE,
        .open_ns = raw->open_ns,
        .sleeps = sane_ns(raw->sleeps),
    };

    if (raw->is_unwalked) {
        uint32_t marker = stacks_label(stacks, "[short calls]", FUNCTION_MARKER);
        row.total.stack = stacks_child(stacks, stacks_child(stacks, NONE, marker),
                                       ingest->profile->stacks.items[places.stack].location);
    }
    if (places.lock_object != NONE) {
        row.lock = variable_at(&ingest->waits, places.lock_object, raw_frame_address(raw->lock));
    } else if (raw->lock) {
        snprintf(address, sizeof address, "0x%" PRIx64, raw_frame_address(raw->lock));
        object = address;
    }
    row.total.object = kept_text(ingest, object, strlen(object));
    VEC_PUSH(&ingest->waits.rows, row);
}

/* A killed child's end is known if its parent reaped it, or was killed too. */
static uint64_t end_of_killed(const struct ingest *ingest, uint64_t last_seen_ns)
{
    const struct raw_run *run = ingest->run;
    int32_t pid = VEC_LAST(&ingest->profile->processes)->pid;
    bool is_waiting = false;

    for (size_t i = 0; i < RAW_DEATHS; i++)
        if (run->deaths[i].pid == pid && run->deaths[i].ns >= last_seen_ns)
            return run->deaths[i].ns;
    VEC_EACH(row, &ingest->waits.rows)
        is_waiting |= row->open_ns != 0;
    return is_waiting && run->finished && WIFSIGNALED(run->wait_status) ? run->end_ns
                                                                        : last_seen_ns;
}

static void extend_killed_threads(struct ingest *ingest, uint64_t last_seen_ns)
{
    struct profile *profile = ingest->profile;
    struct process *process = VEC_LAST(&profile->processes);
    uint64_t end_ns = sane_ns(less(end_of_killed(ingest, last_seen_ns), ingest->run->start_ns));

    end_ns -= end_ns % 1000;
    process->end_ns = end_ns > process->end_ns ? end_ns : process->end_ns;
    for (size_t i = VEC_LAST(&ingest->images)->first_thread; i < profile->threads.count; i++)
        if (ingest->threads.items[i].has_account && !ingest->threads.items[i].has_ended)
            profile->threads.items[i].end_ns = process->end_ns;
}

/* One thread's rows, and its calls in a traced run. */
struct thread_rows {
    uint32_t thread;
    struct wait_row *rows;
    size_t count;
    const struct wait_moment *moments;
    size_t moment_count;
    struct wait_row unwrapped;
};

static struct wait_row *row_at(struct thread_rows *own, size_t index)
{
    return index < own->count ? &own->rows[index] : &own->unwrapped;
}

/* Gives the sleep that no ended call has to the open one, and the rest to calls not wrapped. */
static void share_rest(const struct ingest *ingest, struct thread_rows *own, uint64_t asleep_ns)
{
    const struct thread *thread = &ingest->profile->threads.items[own->thread];
    const struct thread_facts *facts = &ingest->threads.items[own->thread];
    uint64_t sleeps = facts->sleeps;

    for (struct wait_row *row = own->rows; row < own->rows + own->count; row++) {
        if (row->total.is_wall_estimate)
            row->total.wall_ns = least(row->total.wall_ns, less(thread->end_ns, thread->start_ns));
        row->total.blocked_ns = least(row->total.blocked_ns, asleep_ns);
        asleep_ns -= row->total.blocked_ns;
        sleeps = less(sleeps, row->sleeps);
    }
    for (struct wait_row *row = own->rows; row < own->rows + own->count; row++) {
        if (!row->open_ns)
            continue;
        uint64_t wall_ns = less(thread->end_ns, less(row->open_ns, ingest->run->start_ns));
        uint64_t part_ns = least(wall_ns, asleep_ns);
        row->total.calls++;
        row->total.open_calls++;
        row->total.wall_ns += wall_ns;
        row->total.blocked_ns += part_ns;
        asleep_ns -= part_ns;
    }
    /* A thread that was still running has not accounted for its last tick. */
    if (sleeps || asleep_ns > 2 * ingest->tick_ns) {
        own->unwrapped.sleeps = own->unwrapped.total.calls = sleeps ? sleeps : 1;
        own->unwrapped.total.blocked_ns = asleep_ns;
    }
}

/* Each waking is taken to have waited equally long for a CPU, as far as its row allows. */
static void take_out_wakings(struct thread_rows *own, uint64_t waking_ns)
{
    enum { MOST_ROUNDS = 32 };

    for (int round = 0; round < MOST_ROUNDS && waking_ns; round++) {
        double sleeps = 0, whole_ns = (double)waking_ns;
        for (size_t i = 0; i <= own->count; i++)
            sleeps += row_at(own, i)->total.blocked_ns ? (double)row_at(own, i)->sleeps : 0;
        for (size_t i = 0; sleeps > 0 && i <= own->count; i++) {
            struct wait_row *row = row_at(own, i);
            double share = row->total.blocked_ns ? (double)row->sleeps / sleeps : 0;
            uint64_t part_ns =
                least(least((uint64_t)(whole_ns * share), waking_ns), row->total.blocked_ns);
            row->total.blocked_ns -= part_ns;
            waking_ns -= part_ns;
        }
    }
}

/* Rows that differ only in sonde's own frames become one. Returns the index of the total. */
static uint32_t add_total(struct ingest *ingest, struct bytes_map *known,
                          const struct wait_row *row)
{
    struct profile *profile = ingest->profile;
    const struct wait_total *part = &row->total;
    const uintptr_t key[] = {part->thread, part->stack,           part->holder,
                             row->lock,    (uintptr_t)part->call, (uintptr_t)part->object};
    uint32_t fresh = (uint32_t)profile->waits.count;
    uint32_t index = bytes_map_intern(known, key, sizeof key, fresh);

    if (index == fresh) {
        VEC_PUSH(&profile->waits, *part);
        while (ingest->waits.locks.count < fresh)
            VEC_PUSH(&ingest->waits.locks, NONE);
        VEC_PUSH(&ingest->waits.locks, row->lock);
        return index;
    }
    struct wait_total *total = &profile->waits.items[index];
    total->calls += part->calls;
    total->open_calls += part->open_calls;
    total->wall_ns += part->wall_ns;
    total->blocked_ns += part->blocked_ns;
    total->bytes += part->bytes;
    total->is_wall_estimate |= part->is_wall_estimate;
    total->is_blocked_estimate |= part->is_blocked_estimate;
    return index;
}

static void add_totals(struct ingest *ingest, struct thread_rows *own, struct bytes_map *known)
{
    struct profile *profile = ingest->profile;
    uint64_t end_ns = profile->threads.items[own->thread].end_ns;
    struct map by_number = {0};
    struct wait_event open = {0};

    for (size_t i = 0; i <= own->count; i++) {
        const struct wait_row *row = row_at(own, i);
        if (!row->total.calls && !row->total.wall_ns)
            continue;
        uint32_t index = add_total(ingest, known, row);
        uint64_t start_ns = least(less(row->open_ns, ingest->run->start_ns), end_ns);
        if (own->moment_count)
            map_set(&by_number, row->number, index);
        if (row->open_ns)
            open = (struct wait_event){index, true, start_ns, end_ns - start_ns};
    }
    for (size_t i = 0; i < own->moment_count; i++) {
        const struct wait_moment *moment = &own->moments[i];
        uint32_t index = map_find(&by_number, moment->number);
        uint64_t start_ns = least(less(moment->start_ns, ingest->run->start_ns), end_ns);
        if (index != NONE)
            VEC_PUSH(&ingest->waits.events,
                     (struct wait_event){index, false, start_ns,
                                         least(moment->wall_ns, end_ns - start_ns)});
    }
    if (open.is_open && ingest->run->traces)
        VEC_PUSH(&ingest->waits.events, open);
    map_free(&by_number);
}

static void finish_thread(struct ingest *ingest, struct thread_rows *own, struct bytes_map *known)
{
    const struct thread *thread = &ingest->profile->threads.items[own->thread];
    const struct thread_facts *facts = &ingest->threads.items[own->thread];
    uint64_t life_ns = less(thread->end_ns, thread->start_ns);
    uint64_t off_ns = less(life_ns, thread->cpu_ns), blocked_ns = 0;

    own->unwrapped.total = (struct wait_total){.thread = own->thread,
                                               .stack = NONE,
                                               .holder = NONE,
                                               .kind = WAIT_UNWRAPPED,
                                               .call = "",
                                               .object = ""};
    own->unwrapped.lock = NONE;
    share_rest(ingest, own, less(off_ns, facts->preempted_ns));
    for (size_t i = 0; i <= own->count; i++)
        blocked_ns += row_at(own, i)->total.blocked_ns;
    take_out_wakings(own, less(facts->queued_ns, off_ns - blocked_ns));
    blocked_ns = 0;
    for (size_t i = 0; i <= own->count; i++)
        blocked_ns += row_at(own, i)->total.blocked_ns;
    own->unwrapped.total.wall_ns = own->unwrapped.total.blocked_ns;
    if (!own->unwrapped.total.blocked_ns)
        own->unwrapped.total.calls = 0;
    add_totals(ingest, own, known);
    VEC_PUSH(&ingest->profile->thread_times,
             (struct thread_time){.thread = own->thread,
                                  .user_ns = life_ns - off_ns,
                                  .blocked_ns = blocked_ns,
                                  .queued_ns = off_ns - blocked_ns});
}

static int rows_by_thread(const void *left, const void *right)
{
    const struct wait_row *a = left, *b = right;

    return a->total.thread != b->total.thread ? COMPARE(a->total.thread, b->total.thread)
                                              : COMPARE(a->number, b->number);
}

static int moments_by_thread(const void *left, const void *right)
{
    const struct wait_moment *a = left, *b = right;

    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
                                  : COMPARE(a->start_ns, b->start_ns);
}

void waits_finish_image(struct ingest *ingest, size_t first_sample, uint64_t end_ns)
{
    struct wait_records *waits = &ingest->waits;
    const struct image_facts *image = VEC_LAST(&ingest->images);
    struct bytes_map known = {0};
    size_t row = 0, moment = 0;

    if (ingest->run->counts_exactly)
        return;
    if (!image->ending)
        extend_killed_threads(ingest, end_ns);
    VEC_SORT(&waits->rows, rows_by_thread);
    VEC_SORT(&waits->moments, moments_by_thread);
    wakings_place(ingest, first_sample);
    for (uint32_t i = image->first_thread; i < ingest->profile->threads.count; i++) {
        struct thread_rows own = {.thread = i};
        for (; row < waits->rows.count && waits->rows.items[row].total.thread == i; row++)
            own.rows = own.count++ ? own.rows : &waits->rows.items[row];
        for (; moment < waits->moments.count && waits->moments.items[moment].thread == i; moment++)
            own.moments = own.moment_count++ ? own.moments : &waits->moments.items[moment];
        if (ingest->threads.items[i].has_account)
            finish_thread(ingest, &own, &known);
    }
    waits->rows.count = waits->moments.count = 0;
    bytes_map_free(&known);
}

void waits_split_cpu_time(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    struct weight {
        uint64_t all_ns, kernel_ns, spinning_ns;
    } *weights = alloc_array(profile->threads.count, sizeof *weights);

    VEC_EACH(sample, &profile->samples) {
        struct weight *weight = &weights[sample->thread];
        weight->all_ns += sample->weight_ns;
        if (sample->flags & (SAMPLE_MPI | SAMPLE_SPINNING))
            weight->spinning_ns += sample->weight_ns;
        else if (sample->flags & SAMPLE_KERNEL)
            weight->kernel_ns += sample->weight_ns;
    }
    VEC_EACH(time, &profile->thread_times) {
        const struct weight *weight = &weights[time->thread];
        unsigned __int128 cpu_ns = time->user_ns;
        if (!weight->all_ns)
            continue;
        time->kernel_ns = (uint64_t)(cpu_ns * weight->kernel_ns / weight->all_ns);
        time->spinning_ns = (uint64_t)(cpu_ns * weight->spinning_ns / weight->all_ns);
        time->user_ns -= time->kernel_ns + time->spinning_ns;
    }
    free(weights);
}

/* The innermost call that the program's own code makes, or else the outermost. */
static uint32_t holder_among(const struct program_frames *frames, const struct taker *taker)
{
    size_t i = 0;

    while (i + 1 < RAW_HOLDER_DEPTH && taker->calls[i + 1] != NONE &&
           !frames->is_own[program_frame_at(frames, taker->calls[i]).function])
        i++;
    return taker->calls[i];
}

static void choose_holders(struct profile *profile, struct wait_records *waits)
{
    if (!waits->takers.count)
        return;
    struct program_frames frames = program_frames_find(profile, false);

    VEC_EACH(wait, &profile->waits)
        if (wait->holder != NONE)
            wait->holder = holder_among(&frames, &waits->takers.items[wait->holder]);
    program_frames_free(&frames);
}

static void add_to_timeline(struct profile *profile, const struct wait_records *waits)
{
    const char **names = alloc_array(profile->waits.count, sizeof *names);
    struct timeline_writer writer = {0};
    struct arena text = {0};

    VEC_EACH(event, &waits->events) {
        const struct wait_total *wait = &profile->waits.items[event->wait];
        struct timeline_event slice = {.kind = TIMELINE_WAIT,
                                       .flags = event->is_open ? TIMELINE_UNFINISHED : 0,
                                       .detail =
                                           wait_kind_is_io(wait->kind) ? TRACE_IO : TRACE_WAIT,
                                       .name = event->wait,
                                       .start_ns = event->start_ns,
                                       .end_ns = event->start_ns + event->wall_ns};

        if (!names[event->wait])
            names[event->wait] =
                arena_format(&text, "%s%s%s", wait->call, *wait->object ? " " : "", wait->object);
        timeline_write(&writer, profile, &slice, names[event->wait]);
        if (event == VEC_LAST(&waits->events) ||
            profile->waits.items[event[1].wait].thread != wait->thread)
            timeline_finish(&writer, profile, wait->thread);
    }
    arena_free(&text);
    free(names);
}

void waits_end(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    struct wait_records *waits = &ingest->waits;

    VEC_EACH(variable, &waits->variables)
        if (!variable->name)
            variable->name =
                arena_format(&profile->text, "%s+0x%" PRIx64,
                             profile->objects.items[variable->object].name, variable->address);
    for (size_t i = 0; i < waits->locks.count; i++)
        if (waits->locks.items[i] != NONE)
            profile->waits.items[i].object = waits->variables.items[waits->locks.items[i]].name;
    choose_holders(profile, waits);
    stdio_calls_name(profile);
    add_to_timeline(profile, waits);
    VEC_FREE(&waits->events);
    VEC_FREE(&waits->takers);
    bytes_map_free(&waits->taker_by_calls);
    VEC_FREE(&waits->rows);
    VEC_FREE(&waits->moments);
    bytes_map_free(&waits->texts);
    VEC_FREE(&waits->kept_texts);
    map_free(&waits->variable_by_place);
    VEC_FREE(&waits->variables);
    VEC_FREE(&waits->locks);
}
