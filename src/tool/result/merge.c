/* What a merge knows beyond the tables' descriptions: which parts fit, and what the run was. */
#include "tool/result/merge.h"

#include "common/base/alloc.h"
#include "common/base/hash.h"
#include "tool/result/merge_clocks.h"
#include "tool/result/merge_functions.h"
#include "tool/result/merge_tables.h"
#include "tool/result/result.h"
#include "tool/result/sharing.h"

#include <signal.h>
#include <string.h>

enum { MOST_NOTES_OF_A_KIND = 8 };

struct part {
    const char *name;
    uint64_t wall_ns;
    size_t first_rank, rank_count;
    size_t first_block, block_count; /* of the timeline */
    uint32_t cpus, host_cpus;
};

struct merge {
    struct profile *whole;
    struct table_merger *tables;
    VEC(struct part) parts;
    VEC(struct part_clock) clocks; /* beside the parts */
    struct arrows arrows;
    struct arena names;
    struct bytes_map hosts;
    struct map rank_owners, process_owners; /* to parts */
    size_t reference;                       /* the part with the lowest rank */
    uint32_t lowest_rank, ending_rank;
    uint64_t chosen_events;
    bool has_uneven_events;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *program_of(const struct profile *profile)
{
    return profile->run.arguments.count ? basename(profile->run.arguments.items[0]) : "";
}

static int check_fit(const struct merge *merge, const struct profile *part, const char *name,
                     struct error *error)
{
    const struct profile *whole = merge->whole;

    if (!merge->parts.count)
        return 0;
    const char *first = merge->parts.items[0].name;
    if (part->roofs.count || whole->roofs.count)
        return error_set(error, "%s is a roofline, which holds for one run on one machine",
                         part->roofs.count ? name : first);
    if (!part->job.size != !whole->job.size)
        return error_set(error, "%s is from an MPI job, and %s is not",
                         part->job.size ? name : first, part->job.size ? first : name);
    if (part->job.size != whole->job.size)
        return error_set(error, "%s is from a job of %u ranks, and %s from one of %u", name,
                         part->job.size, first, whole->job.size);
    if (strcmp(or_empty(part->job.key), whole->job.key) != 0)
        return error_set(error, "%s and %s are from different jobs", name, first);
    if (!part->run.counting != !whole->run.counting)
        return error_set(error, "%s has exact counts, and %s has none",
                         part->run.counting ? name : first, part->run.counting ? first : name);
    if (!part->job.size && strcmp(program_of(part), program_of(whole)) != 0)
        return error_set(error, "%s is a run of '%s', and %s of '%s'", name, program_of(part),
                         first, program_of(whole));
    return 0;
}

/* Made of what no merge changes, so a process is known again inside a merged result. */
static uint64_t identity_of(const struct process *process)
{
    uint64_t facts[] = {map_pair((uint32_t)process->pid, (uint32_t)process->parent_pid),
                        process->cpu_ns, process->end_ns - process->start_ns};

    return hash_bytes(facts, sizeof facts);
}

static int check_repeats(struct merge *merge, const struct profile *part, const char *name,
                         struct error *error)
{
    uint32_t own = (uint32_t)merge->parts.count;

    VEC_EACH(rank, &part->ranks) {
        uint32_t owner =
            rank->state == RANK_MISSING ? own : map_intern(&merge->rank_owners, rank->number, own);
        if (owner < own)
            return error_set(error, "rank %u is in both %s and %s", rank->number,
                             merge->parts.items[owner].name, name);
    }
    if (part->job.size)
        return 0;
    VEC_EACH(process, &part->processes) {
        uint32_t owner = map_intern(&merge->process_owners, identity_of(process), own);
        if (owner < own)
            return error_set(error, "the same run is in both %s and %s",
                             merge->parts.items[owner].name, name);
    }
    return 0;
}

static uint32_t lowest_rank_of(const struct profile *part)
{
    uint32_t lowest = NONE;

    VEC_EACH(rank, &part->ranks)
        if (rank->state != RANK_MISSING && rank->number < lowest)
            lowest = rank->number;
    return lowest;
}

static void take_description(struct profile *whole, const struct profile *part)
{
    struct run *run = &whole->run;

    run->arguments.count = 0;
    VEC_EACH(word, &part->run.arguments)
        VEC_PUSH(&run->arguments, arena_string(&whole->text, *word));
    run->host = arena_string(&whole->text, part->run.host);
    run->sonde_version = arena_string(&whole->text, part->run.sonde_version);
    run->asked_hz = part->run.asked_hz;
    whole->job.size = part->job.size;
    whole->job.key = arena_string(&whole->text, or_empty(part->job.key));
}

/* A job's ending is its ranks' most telling one: launchers end the others after a failure. */
static int gravity_of(const struct run *run)
{
    if (run->ending == ENDING_UNKNOWN)
        return 1;
    if (run->ending == ENDING_EXITED)
        return run->ending_code ? 4 : 0;
    return run->ending_code == SIGTERM ? 2 : run->ending_code == SIGKILL ? 3 : 5;
}

/* Of those that -e named; a program's own may well differ from rank to rank. */
static uint64_t chosen_events_of(const struct profile *part)
{
    uint64_t sum = 0;

    VEC_EACH(event, &part->events)
        if (event->source != EVENT_PROGRAM)
            sum += hash_bytes(event->name, strlen(event->name));
    return sum;
}

static void add_run(struct merge *merge, const struct profile *part)
{
    struct profile *whole = merge->whole;
    struct run *run = &whole->run;
    uint32_t rank = lowest_rank_of(part);
    bool is_first = merge->parts.count == 0;
    int graver = gravity_of(&part->run) - gravity_of(run);

    if (is_first || rank < merge->lowest_rank) {
        take_description(whole, part);
        merge->reference = merge->parts.count;
        merge->lowest_rank = rank;
    }
    if (is_first || graver > 0 || (graver == 0 && rank < merge->ending_rank)) {
        run->ending = part->run.ending;
        run->ending_code = part->run.ending_code;
        merge->ending_rank = rank;
    }
    if (!*or_empty(whole->job.library))
        whole->job.library = arena_string(&whole->text, or_empty(part->job.library));
    merge->has_uneven_events |= !is_first && merge->chosen_events != chosen_events_of(part);
    merge->chosen_events = chosen_events_of(part);
    if (is_first || (run->child_arguments && part->run.child_arguments != CHILD_ARGUMENTS_FILES))
        run->child_arguments = part->run.child_arguments;
    run->cpu_ns += part->run.cpu_ns;
    run->is_traced |= part->run.is_traced;
    run->triggers |= part->run.triggers;
    run->counting = part->run.counting > run->counting ? part->run.counting : run->counting;
}

static bool has_moments(const struct rank *rank)
{
    return rank->state == RANK_FINISHED || rank->state == RANK_ENDED_EARLY;
}

static struct part_clock clock_of(struct merge *merge, const struct profile *part)
{
    const char *host = part->run.host;
    struct part_clock clock = {
        .host = bytes_map_intern(&merge->hosts, host, strlen(host), (uint32_t)merge->parts.count),
        .start_unix_ns = part->run.start_unix_ns,
        .start_clock_ns = part->run.start_clock_ns,
    };

    VEC_EACH(rank, &part->ranks) {
        if (has_moments(rank) && (!clock.has_init || rank->init_ns < clock.init_ns)) {
            clock.init_ns = rank->init_ns;
            clock.has_init = true;
        }
    }
    return clock;
}

struct merge *merge_begin(struct profile *whole)
{
    struct merge *merge = alloc_array(1, sizeof *merge);

    merge->whole = whole;
    merge->tables = table_merger_new(whole);
    return merge;
}

int merge_add(struct merge *merge, const struct profile *part, const char *name,
              struct error *error)
{
    if (check_fit(merge, part, name, error) || check_repeats(merge, part, name, error))
        return -1;
    add_run(merge, part);
    audience_meet(&merge->whole->audience, &part->audience);
    VEC_PUSH(&merge->clocks, clock_of(merge, part));
    arrows_add(&merge->arrows, part, (uint32_t)merge->parts.count);
    VEC_PUSH(&merge->parts, (struct part){arena_string(&merge->names, name), part->run.wall_ns,
                                          merge->whole->ranks.count, part->ranks.count,
                                          merge->whole->timeline.count, part->timeline.count,
                                          part->run.cpus, part->run.host_cpus});
    table_merger_add(merge->tables, part);
    return 0;
}

int merge_add_file(struct merge *merge, const char *path, struct error *error)
{
    struct profile part = {0};

    if (result_load_whole(path, &part, error))
        return -1;
    sharing_prepare_result(&part);
    int status = merge_add(merge, &part, path, error);
    profile_free(&part);
    return status;
}

/* Samples keep whole microseconds, which pack better. The timeline must have the rest, since a
 * message may take less than one. */
static void shift_part(struct merge *merge, size_t index, uint64_t shift_ns)
{
    const struct part *part = &merge->parts.items[index];
    uint64_t rest_ns = shift_ns % 1000;

    table_merger_shift(merge->tables, index, shift_ns - rest_ns);
    for (size_t i = 0; i < part->block_count; i++)
        merge->whole->timeline.items[part->first_block + i].origin_ns += rest_ns;
}

static void align(struct merge *merge)
{
    struct profile *whole = merge->whole;
    const struct part_clock *reference = &merge->clocks.items[merge->reference];
    size_t backwards =
        clocks_align(merge->clocks.items, merge->clocks.count, merge->reference, &merge->arrows);

    if (backwards)
        profile_add_note(whole, "drifting_clocks",
                         "The ranks' clocks drift apart, so %zu message(s) seem to arrive before "
                         "they were sent, and have no arrow in the timeline.",
                         backwards);
    whole->run.start_unix_ns = reference->start_unix_ns - reference->shift_ns;
    whole->run.start_clock_ns = reference->start_clock_ns - reference->shift_ns;
    for (size_t i = 0; i < merge->parts.count; i++) {
        const struct part *part = &merge->parts.items[i];
        const struct part_clock *clock = &merge->clocks.items[i];

        shift_part(merge, i, clock->shift_ns);
        if (clock->shift_ns + part->wall_ns > whole->run.wall_ns)
            whole->run.wall_ns = clock->shift_ns + part->wall_ns;
        for (size_t k = 0; k < part->rank_count; k++) {
            struct rank *rank = &whole->ranks.items[part->first_rank + k];

            if (rank->state != RANK_MISSING)
                rank->clock_offset_ns =
                    (int64_t)((uint64_t)rank->clock_offset_ns + (uint64_t)clock->offset_ns);
            if (!has_moments(rank))
                rank->init_ns = rank->finalize_ns = 0;
        }
    }
}

/* Bound ranks each have CPUs of their own, and unbound ones share their host's. */
static void count_cpus(struct merge *merge)
{
    uint32_t *taken = alloc_array(merge->parts.count, sizeof *taken);

    for (size_t i = 0; i < merge->parts.count; i++) {
        const struct part *part = &merge->parts.items[i];
        uint32_t *of_host = &taken[merge->clocks.items[i].host];
        uint32_t all = part->host_cpus > part->cpus ? part->host_cpus : part->cpus;
        uint32_t left = all > *of_host ? all - *of_host : 0;
        uint32_t added = part->cpus < left ? part->cpus : left;

        *of_host += added;
        merge->whole->run.cpus += added;
    }
    merge->whole->run.host_cpus = merge->parts.items[merge->reference].host_cpus;
    free(taken);
}

static int by_number(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;

    return a->number != b->number ? COMPARE(a->number, b->number)
                                  : COMPARE(a->state == RANK_MISSING, b->state == RANK_MISSING);
}

/* A rank that one part lacks may be in another. */
static void order_ranks(struct profile *whole)
{
    size_t count = whole->ranks.count, kept = 0;
    uint32_t *moved = alloc_array(count, sizeof *moved);
    struct rank *ranks = whole->ranks.items;
    struct map places = {0};

    for (size_t i = 0; i < count; i++)
        moved[i] = ranks[i].number;
    VEC_SORT(&whole->ranks, by_number);
    for (size_t i = 0; i < count; i++)
        if (map_intern(&places, ranks[i].number, (uint32_t)kept) == kept)
            ranks[kept++] = ranks[i];
    whole->ranks.count = kept;
    for (size_t i = 0; i < count; i++)
        moved[i] = map_find(&places, moved[i]);
    tables_renumber(whole, offsetof(struct profile, ranks), moved);
    map_free(&places);
    free(moved);
}

/* Equal notes are one by now, but each of thousands of ranks may have had its own numbers. */
static void thin_notes(struct profile *whole)
{
    struct map seen = {0};
    size_t kept = 0, left_out = 0;

    VEC_EACH(note, &whole->notes) {
        uint64_t kind = hash_bytes(note->kind, strlen(note->kind));
        uint32_t earlier = map_intern(&seen, kind, 0);

        map_set(&seen, kind, earlier + 1);
        if (earlier >= MOST_NOTES_OF_A_KIND)
            left_out++;
        else if (strcmp(note->kind, NOTE_MISSING_RANKS) != 0)
            whole->notes.items[kept++] = *note;
    }
    whole->notes.count = kept;
    if (left_out)
        profile_add_note(whole, "more_notes", "The parts have %zu more notes like these.",
                         left_out);
    map_free(&seen);
}

static void add_notes(const struct merge *merge)
{
    if (merge->has_uneven_events)
        profile_add_note(merge->whole, "uneven_events",
                         "The parts counted different events, so a total covers only those that "
                         "counted it.");
    if (!merge->whole->job.size && merge->parts.count > 1)
        profile_add_note(merge->whole, "merged_runs",
                         "This is the sum of %zu results; its wall time runs from the first start "
                         "to the last end.",
                         merge->parts.count);
}

void merge_finish(struct merge *merge)
{
    if (merge->parts.count) {
        align(merge);
        count_cpus(merge);
        order_ranks(merge->whole);
        functions_reconcile(merge->whole);
        thin_notes(merge->whole);
        add_notes(merge);
    }
    table_merger_free(merge->tables);
    VEC_FREE(&merge->parts);
    VEC_FREE(&merge->clocks);
    arrows_free(&merge->arrows);
    arena_free(&merge->names);
    bytes_map_free(&merge->hosts);
    map_free(&merge->rank_owners);
    map_free(&merge->process_owners);
    free(merge);
}
