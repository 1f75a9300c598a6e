#include "tool/launch/member.h"

#include "common/base/alloc.h"
#include "tool/launch/abandoned.h"
#include "tool/launch/clock.h"
#include "tool/launch/gather.h"
#include "tool/launch/job.h"
#include "tool/launch/signals.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Rank 0 leaves this when it stops waiting; the last to arrive then merges. */
#define GONE "gone"

/* How long to wait after the last sign of progress. */
enum {
    /* For ranks that still run after a failure: they may be waiting for this one, until the
     * launcher learns of its end. */
    STUCK_PATIENCE_MS = 1000,
    ABSENT_PATIENCE_MS = 3000, /* for ranks that have not shown up: they may not be recorded */
    FULL_PATIENCE_MS = 60000,
    LEAST_PAUSE_MS = 2,
    MOST_PAUSE_MS = 250,
};

static bool is_stream(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

int member_join(struct member *member, const char *result_path, bool is_fresh,
                const struct raw_folder *raw, struct error *error)
{
    struct raw_rank rank = job_own_rank();
    const char *name = basename(result_path);
    uint64_t id;

    *member = (struct member){.rank = rank};
    if (!rank.size || (!is_fresh && is_stream(result_path)))
        return 0;
    if (job_identify(rank, &id, error))
        return -1;
    raw->run->rank = rank;
    snprintf(raw->run->job_id, sizeof raw->run->job_id, "%016" PRIx64, id);

    char *place = name > result_path
                      ? alloc_format("%.*s", (int)(name - result_path - 1), result_path)
                      : alloc_string(".");
    member->folder = parts_join(
        place, id,
        &(struct ticket){rank.number, rank.size, raw->run->host, raw->path, name, is_fresh, 0},
        error);
    free(place);
    return member->folder ? 0 : -1;
}

void member_withdraw(struct member *member)
{
    if (member->folder)
        parts_withdraw(member->folder, member->rank.number);
}

int member_save(const struct member *member, const struct raw_folder *raw,
                const struct save_options *options, struct profile *profile, struct error *error)
{
    struct destination part = {parts_path(member->folder, member->rank.number, PARTS_RESULT),
                               false};
    struct save_options silent = *options;

    silent.quiet = true;
    silent.use_debuginfod &= !signals_asked_to_end(); /* SIGKILL may follow within moments */
    parts_put(member->folder, member->rank.number, PARTS_SAVING, "", 0);
    int status = save_folder(raw, &silent, &part, profile, error);
    if (status)
        parts_delete(member->folder, member->rank.number, PARTS_SAVING);
    free(part.path);
    return status;
}

static bool has_state(const struct profile *part, enum rank_state state)
{
    return part->ranks.count && part->ranks.items[0].state == state;
}

/* Whether a launcher ends the whole job on seeing this. */
static bool has_failed(const struct profile *part)
{
    return part->run.ending != ENDING_EXITED || part->run.ending_code != 0 ||
           has_state(part, RANK_ENDED_EARLY);
}

static uint64_t patience_ms(const struct census *census, uint32_t size, const struct profile *part)
{
    if (census->saving > census->saved || census->saved >= size)
        return FULL_PATIENCE_MS;
    if (signals_asked_to_end() || (has_failed(part) && !has_state(part, RANK_FINISHED)))
        return STUCK_PATIENCE_MS;
    return census->tickets > census->saved ? FULL_PATIENCE_MS : ABSENT_PATIENCE_MS;
}

/* Whether it falls to this rank to merge, once all the parts are there. */
static bool is_merger(const struct member *member)
{
    return member->rank.number == 0 || parts_has(member->folder, 0, GONE);
}

/* Whether each rank that has no part was on this host, and its sonde has been killed. */
static bool rest_is_dead(const struct member *member)
{
    struct tickets tickets = parts_read_tickets(member->folder);
    bool is_dead = tickets.all.count >= member->rank.size;

    VEC_EACH(ticket, &tickets.all)
        is_dead = is_dead &&
                  (parts_has(member->folder, ticket->rank, PARTS_RESULT) ||
                   (ticket_is_local(ticket) && run_state_at(ticket->raw_folder) != RUN_RECORDING));
    tickets_free(&tickets);
    return is_dead;
}

/* Until this rank can merge, another has merged, or patience runs out. */
static void await_others(const struct member *member, const struct profile *part)
{
    uint64_t since_ms = 0, looked_ms = 0, pause_ms = LEAST_PAUSE_MS, progress = UINT64_MAX;
    struct census census;

    /* Without its own part, the folder is that of the job's next recording. */
    while (parts_has(member->folder, member->rank.number, PARTS_RESULT) &&
           parts_count(member->folder, &census)) {
        uint64_t now_ms = clock_now_ns(CLOCK_MONOTONIC) / 1000000;

        if (census.saved >= member->rank.size && is_merger(member))
            return;
        if (progress != (uint64_t)census.tickets + census.saving + census.saved)
            since_ms = looked_ms = now_ms;
        progress = (uint64_t)census.tickets + census.saving + census.saved;
        if (now_ms - since_ms > patience_ms(&census, member->rank.size, part))
            return;
        if (census.saved < member->rank.size && now_ms - looked_ms > STUCK_PATIENCE_MS) {
            if (rest_is_dead(member))
                return;
            looked_ms = now_ms;
        }
        nanosleep(&(struct timespec){.tv_nsec = (long)pause_ms * 1000000}, NULL);
        pause_ms = pause_ms < MOST_PAUSE_MS ? pause_ms + 1 + pause_ms / 16 : pause_ms;
    }
}

/* How many parts are lacking; none if the folder is gone. */
static uint32_t count_lacking(const struct member *member)
{
    struct census census;

    return parts_count(member->folder, &census) && census.saved < member->rank.size
               ? member->rank.size - census.saved
               : 0;
}

int member_finish(const struct member *member, const struct profile *part, bool quiet,
                  struct error *error)
{
    bool is_first = member->rank.number == 0;

    if (is_first || has_failed(part))
        await_others(member, part);
    if (is_first && count_lacking(member))
        parts_put(member->folder, 0, GONE, "", 0);
    if (!is_merger(member))
        return 0;
    uint32_t lacking = count_lacking(member);
    if (!lacking)
        return gather_parts(
            &(struct gathering){.folder = member->folder, .prints = is_first && !quiet}, error);
    if (is_first && !quiet)
        fprintf(stderr,
                "sonde: %u of %u ranks have not saved their parts yet. When the job is over, "
                "'sonde report' shows all that there is.\n",
                lacking, member->rank.size);
    return 0;
}
