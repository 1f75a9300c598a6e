/* A result as a Perfetto trace: its processes and threads, and what the reader should know. */
#include "tool/export/perfetto.h"

#include "common/base/alloc.h"

#include <inttypes.h>
#include <string.h>

/* Field numbers. */
enum { PROCESS_PID = 1, PROCESS_COMMAND = 2, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };

enum { FIRST_SPARE_ID = 10000000 }; /* Linux gives none this high */

struct ids {
    struct map taken;
    uint32_t spare_count;
};

static uint32_t take_id(struct ids *ids, int32_t wanted)
{
    uint32_t fresh = (uint32_t)ids->taken.count;

    return wanted > 0 && wanted < FIRST_SPARE_ID &&
                   map_intern(&ids->taken, (uint64_t)wanted, fresh) == fresh
               ? (uint32_t)wanted
               : FIRST_SPARE_ID + ids->spare_count++;
}

/* The images that exec starts one after another are one process, named for the last. */
static void give_process_ids(struct perfetto *trace, struct ids *ids)
{
    const struct process *processes = trace->profile->processes.items;
    struct map successors = {0};

    for (uint32_t i = (uint32_t)trace->profile->processes.count; i-- > 0;) {
        uint32_t next = map_find(&successors, (uint32_t)processes[i].pid);
        bool goes_on = next != NONE && processes[i].end_ns <= processes[next].start_ns;

        trace->processes[i].id =
            goes_on ? trace->processes[next].id : take_id(ids, processes[i].pid);
        map_set(&successors, (uint32_t)processes[i].pid, i);
    }
    map_free(&successors);
}

/* Perfetto knows tasks by their ids, which repeat across hosts and in long runs. */
static void give_ids(struct perfetto *trace)
{
    const struct profile *profile = trace->profile;
    struct ids ids = {0};

    give_process_ids(trace, &ids);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];

        trace->threads[i].id = thread->tid == profile->processes.items[thread->process].pid
                                   ? trace->processes[thread->process].id
                                   : take_id(&ids, thread->tid);
    }
    map_free(&ids.taken);
}

/* Gives the task its track. True if that is new, and has yet to be described. */
static bool claim_track(const struct packets *packets, struct map *tracks,
                        struct perfetto_task *task)
{
    task->track = map_intern(tracks, task->id, (uint32_t)packets->track_count + 1);
    return task->track > packets->track_count;
}

/* Leaves the begin's packet open for arguments. */
static uint64_t begin_life(struct packets *packets, uint64_t parent, const char *category,
                           const char *name, uint64_t start_ns)
{
    uint64_t track = packets_track(packets, parent, "life");

    packet_begin_event(packets, SLICE_BEGIN, track, start_ns,
                       packets_label(packets, category, name));
    return track;
}

static void end_life(struct packets *packets, uint64_t track, uint64_t start_ns, uint64_t end_ns)
{
    packet_end(packets);
    packet_begin_event(packets, SLICE_END, track, end_ns > start_ns ? end_ns : start_ns,
                       (struct label){0});
    packet_end(packets);
}

static void write_process(struct perfetto *trace, const struct process *process,
                          struct perfetto_task *task, struct map *tracks)
{
    const struct profile *profile = trace->profile;
    const struct rank *rank = process->rank == NONE ? NULL : &profile->ranks.items[process->rank];
    char *name = rank ? alloc_format("rank %u: %s", rank->number, process->name)
                      : alloc_string(process->name);
    struct packets *packets = &trace->packets;

    if (claim_track(packets, tracks, task)) {
        packet_begin_track(packets, 0);
        size_t mark = protobuf_begin(&packets->buffer, TRACK_PROCESS);
        protobuf_number(&packets->buffer, PROCESS_PID, task->id);
        protobuf_text(&packets->buffer, PROCESS_COMMAND, process->command);
        protobuf_text(&packets->buffer, PROCESS_NAME, name);
        protobuf_end(&packets->buffer, mark);
        packet_end(packets);
    }

    uint64_t life = begin_life(packets, task->track, "process", name, process->start_ns);
    packet_number_argument(packets, "pid", (uint32_t)process->pid);
    packet_number_argument(packets, "parent_pid", (uint32_t)process->parent_pid);
    packet_number_argument(packets, "cpu_ns", process->cpu_ns);
    packet_text_argument(packets, "command", process->command);
    packet_text_argument(packets, "host", rank && *rank->host ? rank->host : profile->run.host);
    end_life(packets, life, process->start_ns, process->end_ns);
    free(name);
}

static void write_thread(struct perfetto *trace, const struct thread *thread,
                         struct perfetto_task *task, struct map *tracks)
{
    struct packets *packets = &trace->packets;

    if (claim_track(packets, tracks, task)) {
        packet_begin_track(packets, 0);
        size_t mark = protobuf_begin(&packets->buffer, TRACK_THREAD);
        protobuf_number(&packets->buffer, THREAD_PID, trace->processes[thread->process].id);
        protobuf_number(&packets->buffer, THREAD_TID, task->id);
        protobuf_text(&packets->buffer, THREAD_NAME, thread->name);
        protobuf_end(&packets->buffer, mark);
        packet_end(packets);
    }

    uint64_t life = begin_life(packets, task->track, "thread", thread->name, thread->start_ns);
    packet_number_argument(packets, "tid", (uint32_t)thread->tid);
    packet_number_argument(packets, "cpu_ns", thread->cpu_ns);
    end_life(packets, life, thread->start_ns, thread->end_ns);
}

/* Backwards, since a track keeps its first name. */
static void write_tasks(struct perfetto *trace)
{
    const struct profile *profile = trace->profile;
    struct map process_tracks = {0}, thread_tracks = {0};

    for (size_t i = profile->processes.count; i-- > 0;)
        write_process(trace, &profile->processes.items[i], &trace->processes[i], &process_tracks);
    for (size_t i = profile->threads.count; i-- > 0;)
        write_thread(trace, &profile->threads.items[i], &trace->threads[i], &thread_tracks);
    map_free(&process_tracks);
    map_free(&thread_tracks);
}

static void write_note(struct packets *packets, uint64_t *track, const char *text)
{
    if (!*track)
        *track = packets_track(packets, 0, "sonde's notes");
    packet_begin_event(packets, TRACK_INSTANT, *track, 0, packets_label(packets, "note", text));
    packet_end(packets);
}

static void write_notes(struct perfetto *trace)
{
    char *caveat = perfetto_caveat(trace->profile);
    uint64_t track = 0;

    if (caveat)
        write_note(&trace->packets, &track, caveat);
    VEC_EACH(note, &trace->profile->notes)
        write_note(&trace->packets, &track, note->text);
    free(caveat);
}

char *perfetto_caveat(const struct profile *profile)
{
    if (!profile->run.is_traced)
        return alloc_string("this run was recorded without --trace, so its timeline has only "
                            "threads and samples");
    VEC_EACH(drop, &profile->drops)
        if (strcmp(drop->cause, DROP_TRACE_EVENTS) == 0)
            return alloc_format("the timeline lacks %" PRIu64 " event(s) that found no room; "
                                "record with a larger --max-raw",
                                drop->count);
    return NULL;
}

int export_perfetto(const struct export_source *source, FILE *out, struct error *error)
{
    const struct profile *profile = source->profile;
    struct perfetto trace = {
        .profile = profile,
        .packets = {.out = out, .origin_ns = profile->run.start_clock_ns},
        .processes = alloc_array(profile->processes.count, sizeof *trace.processes),
        .threads = alloc_array(profile->threads.count, sizeof *trace.threads),
    };

    give_ids(&trace);
    packets_start(&trace.packets, profile->run.start_unix_ns);
    write_tasks(&trace);
    write_notes(&trace);
    perfetto_write_samples(&trace);
    int status = perfetto_write_timeline(&trace, source->path, error);
    packets_finish(&trace.packets);
    free(trace.processes);
    free(trace.threads);
    return status;
}
