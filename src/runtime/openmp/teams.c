#include "runtime/openmp/teams.h"

#include "runtime/openmp/shares.h"
#include "runtime/regions/node.h"
#include "runtime/trace/trace.h"

static const char slice_name[] = "OpenMP parallel";

static bool is_barrier(enum raw_phase phase)
{
    return phase == RAW_PHASE_EXPLICIT || phase == RAW_PHASE_IMPLICIT;
}

/* NULL outside all regions. */
static struct share *open_share(const struct thread *thread)
{
    struct share *share = thread ? thread->openmp.current : NULL;

    return share && share->raw.phase != RAW_PHASE_NONE ? share : NULL;
}

static void change_phase(struct share *share, enum raw_phase phase, uint64_t now)
{
    share->raw.ticks[share->raw.phase] += ticks_between(share->raw.since, now);
    share->raw.since = now;
    share->raw.phase = phase;
}

/* For the caller's own share, whose phase ends now. A free lock takes less than SHORTEST_TICKS. */
static void trace_wait(const struct share *share, uint64_t now)
{
    enum { SHORTEST_TICKS = 2000 };

    if (is_tracing() && share->raw.phase >= RAW_PHASE_LOCK &&
        now > share->raw.since + SHORTEST_TICKS)
        trace_slice(TRACE_OPENMP, is_barrier(share->raw.phase) ? "OpenMP barrier" : "OpenMP wait",
                    share->raw.since, now);
}

/* Of the wait at a barrier, what follows the last arrival is the barrier's own cost. */
static void settle_barrier(struct share *share, uint64_t last_arrival, uint64_t now)
{
    uint64_t all = share->raw.ticks[RAW_PHASE_EXPLICIT] + share->raw.ticks[RAW_PHASE_IMPLICIT];

    share->raw.imbalance_ticks +=
        ticks_between(ticks_between(last_arrival, now), all - share->settled_ticks) / share->size;
    share->settled_ticks = all;
}

static void arrive(const struct share *share, uint64_t now)
{
    _Atomic uint64_t *last = &share->team->last_arrivals[share->barriers % 2];

    for (uint64_t seen = *last; seen < now && !atomic_compare_exchange_weak(last, &seen, now);)
        continue;
}

struct team *team_begin(struct team_site site)
{
    struct thread *thread = recorded_thread();
    struct team *team = thread && !recording.run->counts_exactly ? shares_team(thread, site) : NULL;

    if (!team)
        return NULL;
    team->outer = thread->openmp.current;
    atomic_store_explicit(&team->workers, NULL, memory_order_relaxed);
    team->slice = is_tracing() ? trace_begin(TRACE_OPENMP, slice_name) : 0;
    team->leader->raw.instances++;
    team->leader->raw.start = region_ticks();
    thread->openmp.current = team->leader;
    return team;
}

static struct share *enlist(struct thread *thread, struct team *team)
{
    struct share *share = team ? shares_of_worker(thread, team) : NULL;

    thread->openmp.current = thread->openmp.as_worker = share;
    thread->openmp.adoptive_region = share ? team->region : 0;
    regions_follow_team();
    if (share)
        share->next_member = atomic_exchange(&team->workers, share);
    return share;
}

void team_join(struct team *team, unsigned index, unsigned size)
{
    struct thread *thread = recorded_thread();

    if (!thread)
        return;
    struct share *share = index ? enlist(thread, team) : team ? team->leader : NULL;
    thread->openmp.is_waiting = false;
    if (!share)
        return;
    share->size = size ? size : 1;
    share->barriers = 0;
    share->raw.shares++;
    if (size > share->raw.most_threads)
        share->raw.most_threads = size;
    share->joined = share->raw.since = region_ticks();
    share->raw.phase = RAW_PHASE_WORK;
}

void team_leave(void)
{
    struct thread *thread = is_tracing() ? recorded_thread() : NULL;
    const struct share *share = thread ? thread->openmp.as_worker : NULL;

    if (share)
        trace_slice(TRACE_OPENMP, slice_name, share->joined,
                    share->raw.phase == RAW_PHASE_NONE ? share->raw.since : region_ticks());
}

static void close_share(struct share *share, uint64_t last_arrival, uint64_t now)
{
    if (share->raw.phase == RAW_PHASE_NONE)
        return;
    change_phase(share, RAW_PHASE_NONE, now);
    settle_barrier(share, last_arrival, now);
}

void team_end(struct team *team)
{
    struct thread *thread = recorded_thread();

    /* After a fork inside the region, the team is the parent's. */
    if (!team || !thread || thread->openmp.current != team->leader)
        return;
    struct share *leader = team->leader;
    uint64_t now = region_ticks(), even = team->last_arrivals[0], odd = team->last_arrivals[1];
    uint64_t last_arrival = even > odd ? even : odd, start = leader->raw.start;

    trace_wait(leader, now);
    close_share(leader, last_arrival, now);
    for (struct share *share = team->workers; share; share = share->next_member)
        close_share(share, last_arrival, now);
    leader->raw.start = 0;
    leader->raw.wall_ticks += ticks_between(start, now);
    thread->openmp.current = team->outer;
    thread->openmp.is_waiting = false;
    if (team->slice)
        trace_end(team->slice, 0);
}

enum raw_phase team_switch(enum raw_phase phase)
{
    struct thread *thread = recorded_thread();
    struct share *share = open_share(thread);

    if (thread)
        thread->openmp.is_waiting = phase != RAW_PHASE_WORK;
    if (!share)
        return RAW_PHASE_WORK;
    enum raw_phase before = share->raw.phase;
    if (phase == before && phase != RAW_PHASE_TRYING)
        return before;
    uint64_t now = region_ticks();
    trace_wait(share, now);
    change_phase(share, phase, now);
    if (is_barrier(phase))
        arrive(share, now);
    return before;
}

void team_pass_barrier(void)
{
    struct share *share = open_share(recorded_thread());

    team_switch(RAW_PHASE_WORK);
    if (share)
        settle_barrier(share, share->team->last_arrivals[share->barriers++ % 2], share->raw.since);
}

void team_get_lock(void)
{
    struct share *share = open_share(recorded_thread());

    if (share && share->raw.phase == RAW_PHASE_TRYING)
        share->raw.phase = RAW_PHASE_LOCK;
    team_switch(RAW_PHASE_WORK);
}
