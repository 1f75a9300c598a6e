/* Which rank each process belongs to, where no MPI call has said so. */
#include "tool/ingest/state.h"

#include <string.h>

static uint32_t add_unmeasured(struct profile *profile, uint32_t number)
{
    VEC_PUSH(&profile->ranks,
             (struct rank){.number = number, .host = profile->run.host, .state = RANK_UNMEASURED});
    return (uint32_t)profile->ranks.count - 1;
}

static bool is_possible(struct raw_rank rank)
{
    return rank.number < rank.size && rank.size <= RAW_MOST_RANKS;
}

/* sonde was started as a rank, so all that it recorded is that rank's. */
static void place_part(struct profile *profile, const struct raw_run *run)
{
    struct raw_rank own = run->rank;

    if (profile->ranks.count &&
        (profile->ranks.count > 1 || profile->ranks.items[0].number != own.number ||
         profile->job.size != own.size)) {
        profile_add_note(profile, "other_world",
                         "MPI_COMM_WORLD was not the launcher's %u ranks, as when a program is "
                         "started by another MPI's mpirun. Ranks are numbered as launched.",
                         own.size);
        profile->ranks.count = profile->traffic.count = 0;
    }
    if (!profile->ranks.count)
        add_unmeasured(profile, own.number);
    profile->job.size = own.size;
    profile->job.key =
        arena_copy(&profile->text, run->job_id, strnlen(run->job_id, sizeof run->job_id));
    VEC_EACH(process, &profile->processes)
        process->rank = 0;
}

/* An outer launcher's ranks are only the inner one's daemons. */
static uint32_t innermost_launcher(const struct ingest *ingest)
{
    uint32_t launcher = RAW_LAUNCHER_NONE;

    VEC_EACH(image, &ingest->images)
        if (image->launched_as.launcher > launcher)
            launcher = image->launched_as.launcher;
    return launcher;
}

/* Processes come in the order of their starts, so a parent is placed before its children. */
static void place_processes(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;
    uint32_t launcher = innermost_launcher(ingest);
    struct map by_number = {0}, by_pid = {0};

    for (uint32_t i = 0; i < profile->ranks.count; i++)
        map_set(&by_number, profile->ranks.items[i].number, i);
    for (size_t i = 0; i < profile->processes.count; i++) {
        struct process *process = &profile->processes.items[i];
        struct raw_rank told = ingest->images.items[i].launched_as;

        if (process->rank == NONE && launcher && told.launcher == launcher && is_possible(told)) {
            process->rank = map_intern(&by_number, told.number, (uint32_t)profile->ranks.count);
            if (process->rank == profile->ranks.count)
                add_unmeasured(profile, told.number);
            if (told.size > profile->job.size)
                profile->job.size = told.size;
        }
        if (process->rank == NONE)
            process->rank = map_find(&by_pid, (uint32_t)process->parent_pid);
        if (process->rank != NONE)
            map_set(&by_pid, (uint32_t)process->pid, process->rank);
    }
    map_free(&by_number);
    map_free(&by_pid);
}

void ingest_place_ranks(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;

    if (is_possible(ingest->run->rank)) {
        place_part(profile, ingest->run);
        return;
    }
    place_processes(ingest);
    if (profile->ranks.count < profile->job.size)
        profile_add_note(
            profile, NOTE_MISSING_RANKS,
            "Only %zu of the job's ranks were seen. If the others ran on other hosts, put "
            "sonde inside the launcher: mpirun -n %u sonde record -- PROGRAM",
            profile->ranks.count, profile->job.size);
}
