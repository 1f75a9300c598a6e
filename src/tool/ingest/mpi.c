#include "tool/ingest/state.h"
#include "tool/result/program_frames.h"

#include <string.h>

void mpi_read_header(struct ingest *ingest, const struct raw_header *header)
{
    if (header->mpi_unseen && header->mpi_unseen <= RAW_MPI_NOT_WRAPPED)
        ingest->mpi.unseen_programs[header->mpi_unseen] =
            VEC_LAST(&ingest->profile->processes)->name;
}

static void add_calls(struct ingest *ingest, const struct mpi_site *site, uint64_t end_ns)
{
    const struct raw_mpi_site *raw = &site->raw;
    const struct raw_clock *clock = &ingest->regions.clock;
    uint64_t open_ns = raw->start ? less(end_ns, moment_of(clock, raw->start)) : 0;
    struct profile *profile = ingest->profile;
    struct mpi_call call = {
        .thread = site->thread,
        .location = site->location,
        .name = arena_copy(&profile->text, raw->name, strnlen(raw->name, sizeof raw->name)),
        .calls = raw->calls,
        .wall_ns = ticks_as_ns(clock, raw->ticks) + sane_ns(open_ns),
        .bytes = raw->bytes + raw->late_bytes,
    };

    if (!call.calls)
        return;
    VEC_PUSH(&profile->mpi_calls, call);
    VEC_PUSH(&ingest->mpi.callers, site->callers);
}

/* A script may run several jobs, whose ranks of one number then become one. */
static void add_rank(struct ingest *ingest, uint64_t end_ns)
{
    struct profile *profile = ingest->profile;
    const struct raw_mpi_rank *raw = &ingest->mpi.rank;
    uint32_t index = map_intern(&ingest->mpi.ranks, raw->number, (uint32_t)profile->ranks.count);

    if (index == profile->ranks.count)
        VEC_PUSH(&profile->ranks, (struct rank){.number = raw->number,
                                                .host = "",
                                                .init_ns = since_start(ingest, raw->init_ns)});
    else
        ingest->mpi.has_several_jobs = true;
    struct rank *rank = &profile->ranks.items[index];
    uint64_t last_ns = since_start(ingest, raw->finalize_ns ? raw->finalize_ns : end_ns);
    rank->finalize_ns = rank->init_ns + less(last_ns, rank->init_ns);
    if (!raw->finalize_ns)
        rank->state = RANK_ENDED_EARLY;
    VEC_LAST(&profile->processes)->rank = index;
    if ((uint32_t)raw->size > profile->job.size)
        profile->job.size = raw->size;
    profile->job.library =
        arena_copy(&profile->text, raw->library, strnlen(raw->library, sizeof raw->library));
}

static void add_traffic(struct ingest *ingest, const struct raw_mpi_traffic *raw)
{
    uint32_t own = ingest->mpi.rank.number, peer = raw->peer;

    if (raw->messages && peer < (uint32_t)ingest->mpi.rank.size)
        VEC_PUSH(&ingest->profile->traffic,
                 (struct traffic){raw->is_fetched ? peer : own, raw->is_fetched ? own : peer,
                                  raw->messages, raw->bytes});
}

void mpi_finish_image(struct ingest *ingest, uint64_t end_ns)
{
    struct mpi_records *mpi = &ingest->mpi;

    VEC_EACH(site, &mpi->sites)
        add_calls(ingest, site, end_ns);
    if (mpi->rank.number >= 0 && mpi->rank.number < mpi->rank.size &&
        mpi->rank.size <= RAW_MOST_RANKS) {
        add_rank(ingest, end_ns);
        VEC_EACH(traffic, &mpi->traffic)
            add_traffic(ingest, traffic);
    } else if (mpi->rank.size > RAW_MOST_RANKS) {
        profile_add_note(ingest->profile, "too_many_ranks",
                         "The MPI job has more than %d ranks, so it is recorded as no job.",
                         RAW_MOST_RANKS);
    }
    mpi->rank.size = 0;
    mpi->sites.count = mpi->traffic.count = 0;
}

void mpi_end(struct ingest *ingest)
{
    static const char *const causes[] = {
        [RAW_MPI_UNKNOWN] = "this sonde was not built for its MPI library",
        [RAW_MPI_LOADED_LATE] = "it loaded its MPI with dlopen; set SONDE_MPI to openmpi or mpich",
        [RAW_MPI_NOT_WRAPPED] =
            "sonde's wrappers are not installed, or it was not started directly",
    };
    struct mpi_records *mpi = &ingest->mpi;
    struct profile *profile = ingest->profile;

    for (int cause = RAW_MPI_UNKNOWN; cause <= RAW_MPI_NOT_WRAPPED; cause++)
        if (mpi->unseen_programs[cause])
            profile_add_note(profile, "mpi_unseen",
                             "The MPI calls of %s were not measured, so its waiting looks like "
                             "work: %s.",
                             mpi->unseen_programs[cause], causes[cause]);
    if (mpi->has_several_jobs)
        profile_add_note(profile, "several_jobs",
                         "Several MPI jobs ran. Ranks of one number are added up, and the "
                         "efficiencies hold for none of the jobs: record each by itself.");
    VEC_EACH(rank, &profile->ranks)
        rank->host = profile->run.host;
    map_free(&mpi->ranks);
    VEC_FREE(&mpi->sites);
    VEC_FREE(&mpi->traffic);
}

void mpi_place_calls(struct ingest *ingest)
{
    struct profile *profile = ingest->profile;

    for (size_t i = 0; i < ingest->mpi.callers.count; i++) {
        const uint32_t *calls = ingest->mpi.callers.items[i].calls;
        uint32_t callee = profile->mpi_calls.items[i].location;

        for (size_t at = 0; at < RAW_MPI_CALLERS && calls[at] != NONE; callee = calls[at++])
            if (is_coarray_entry(profile,
                                 &profile->functions.items[profile_holder(profile, callee)]))
                profile->mpi_calls.items[i].location = calls[at];
    }
    VEC_FREE(&ingest->mpi.callers);
}
