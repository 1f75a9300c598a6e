/* The totals of a counted run, and whether they are whole. */
#include "common/base/alloc.h"
#include "tool/ingest/counts.h"
#include "tool/ingest/state.h"
#include "tool/result/work.h"

#include <inttypes.h>

enum { MOST_NAMED_IMAGES = 4 };

static const char *const causes[RAW_TROUBLES] = {
    [RAW_TROUBLE_NO_MEMORY] = "there was no memory for translated code, or none may be executable",
    [RAW_TROUBLE_USES_GS] = "it uses the %gs register, which counting needs",
    [RAW_TROUBLE_BAD_CODE] = "it ran an instruction that cannot be translated",
    [RAW_TROUBLE_ESCAPED] = "it left through a signal handler that sonde had not seen",
    [RAW_TROUBLE_OTHER_ZYDIS] = "it exports another Zydis than the one that counting needs",
    [RAW_TROUBLE_BREAKPOINT] = "it reached a debugger's breakpoint",
    [RAW_TROUBLE_NO_SPACE] = "its raw data ran out of space",
    [RAW_TROUBLE_DAMAGED] = "its raw data is damaged",
};

/* An exec that failed has settled the counts too, but then the preload took its ending back. */
static bool has_last_harvest(const struct image_facts *image)
{
    return image->exact.ending == RAW_ENDED_BY_EXIT ||
           (image->exact.ending == RAW_ENDED_BY_EXEC && image->ending == RAW_ENDED_BY_EXEC);
}

static bool is_whole(const struct image_facts *image)
{
    return !image->exact.trouble && has_last_harvest(image);
}

static char *describe_place(const struct profile *profile, uint32_t index)
{
    if (index == NONE)
        return alloc_string("");
    const struct location *location = &profile->locations.items[index];
    const struct object *object = &profile->objects.items[location->object];
    const char *function =
        profile->functions.items[profile->frames.items[location->first_frame].function].name;

    return object->state == OBJECT_NO_FILE ? alloc_format(", in %s", function)
                                           : alloc_format(", in %s at %s+0x%" PRIx64, function,
                                                          object->name, location->address);
}

static void note_image(struct ingest *ingest, uint32_t index)
{
    struct profile *profile = ingest->profile;
    const struct image_facts *image = &ingest->images.items[index];
    const struct process *process = &profile->processes.items[index];
    const char *cause = image->exact.trouble < RAW_TROUBLES ? causes[image->exact.trouble]
                                                            : causes[RAW_TROUBLE_DAMAGED];
    char *place = describe_place(profile, image->trouble_location);

    profile_add_note(profile, "incomplete_counts",
                     "The counts of %s (pid %d) are incomplete: %s%s.", process->name, process->pid,
                     cause ? cause
                           : "it was killed, outlived the run, or was replaced by a direct exec, "
                             "so the threads that it still had were never read",
                     place);
    free(place);
}

bool ingest_note_unseen_children(struct ingest *ingest)
{
    uint64_t forks = 0;

    VEC_EACH(image, &ingest->images)
        forks += image->origin == RAW_BY_FORK;
    uint64_t unseen = less(ingest->run->counted_forks, forks);
    if (unseen)
        profile_add_note(ingest->profile, "incomplete_counts",
                         "The counts lack %" PRIu64 " process(es) or thread(s) that a direct "
                         "fork or clone started, or that began as the run ended.",
                         unseen);
    return unseen;
}

/* Returns whether any process has no row, and so no counts. */
static bool note_unrecorded(struct ingest *ingest)
{
    return ingest_note_unseen_children(ingest) || ingest->run->miss_count ||
           ingest->damaged_streams || !ingest->images.count;
}

struct totalling {
    struct ingest *ingest;
    struct work *by_thread, *by_process;
    bool lacks_processes;
};

static void add_count(const struct totalling *totalling, enum measure measure, uint32_t process,
                      uint32_t thread)
{
    struct profile *profile = totalling->ingest->profile;
    const struct work *work =
        thread == NONE ? &totalling->by_process[process] : &totalling->by_thread[thread];
    int64_t value = work_value(work, measure);
    uint32_t flags = is_whole(&totalling->ingest->images.items[process]) ? 0
                     : work->of[COUNT_INSTRUCTIONS]                      ? COUNT_INCOMPLETE
                                                                         : COUNT_MISSING;

    VEC_PUSH(&profile->counts, (struct count){(uint32_t)profile->events.count - 1, process, thread,
                                              NONE, flags, value, (double)value});
}

/* Only the headline measures are kept by thread, so that thousands of threads take little room. */
static void add_event(const struct totalling *totalling, enum measure measure)
{
    struct profile *profile = totalling->ingest->profile;
    uint32_t event = (uint32_t)profile->events.count;

    VEC_PUSH(&profile->events, (struct event){.name = measure_info(measure)->name,
                                              .unit = "",
                                              .meaning = measure_info(measure)->meaning,
                                              .source = EVENT_EXACT});
    if (measure_is_headline(measure))
        for (uint32_t i = 0; i < profile->threads.count; i++)
            add_count(totalling, measure, profile->threads.items[i].process, i);
    else
        for (uint32_t i = 0; i < profile->processes.count; i++)
            add_count(totalling, measure, i, NONE);
    if (totalling->lacks_processes)
        VEC_PUSH(&profile->counts, (struct count){event, NONE, NONE, NONE, COUNT_MISSING, 0, 0});
}

/* Returns whether there are any. */
static bool note_incomplete_images(struct ingest *ingest)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < ingest->images.count; i++)
        if (!is_whole(&ingest->images.items[i]) && ++count <= MOST_NAMED_IMAGES)
            note_image(ingest, i);
    if (count > MOST_NAMED_IMAGES)
        profile_add_note(ingest->profile, "incomplete_counts",
                         "The counts of %u more process(es) are incomplete.",
                         count - MOST_NAMED_IMAGES);
    return count > 0;
}

void ingest_total_executions(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    bool lacks_parts = note_incomplete_images(ingest);
    struct totalling totalling = {
        .ingest = ingest,
        .by_thread = alloc_array(profile->threads.count, sizeof(struct work)),
        .by_process = alloc_array(profile->processes.count, sizeof(struct work)),
        .lacks_processes = note_unrecorded(ingest),
    };

    profile->run.counting =
        lacks_parts || totalling.lacks_processes ? COUNTING_INCOMPLETE : COUNTING_WHOLE;
    VEC_EACH(execution, &profile->executions)
        work_add_execution(&totalling.by_thread[execution->thread], profile, execution);
    for (size_t i = 0; i < profile->threads.count; i++)
        work_add(&totalling.by_process[profile->threads.items[i].process], &totalling.by_thread[i]);
    for (enum measure measure = 0; measure < MEASURES; measure++)
        add_event(&totalling, measure);
    free(totalling.by_thread);
    free(totalling.by_process);
}
