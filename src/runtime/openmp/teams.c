/* Regions that come very often are timed by sample, as runtime/core/hot_calls.h describes, and so
 * are the phases inside a region that changes them very often. */
#include "runtime/openmp/teams.h"

#include "common/base/hash.h"
#include "runtime/core/hot_calls.h"
#include "runtime/openmp/shares.h"
#include "runtime/regions/node.h"
#include "runtime/trace/trace.h"

/* Each is hot if it comes this many times in a short span: every 5 us, or every 0.5 us. */
enum { HOT_BARRIERS = 50, HOT_SWITCHES = 500, PHASE_WEIGHT = 32, COUNT_PER_REVIEW = 512 };
/* Timing an instance moves cache lines for half a microsecond. About this many in a short span are.
 */
enum { TIMED_INSTANCES = 3 };
/* A thread that stops to read the clock loses a contended lock to the others, so a sample of such
 * waits would be biased. Switches are hot only while this many of their waits fit a short span. */
enum { HOT_WAITS = 5000 };

static const char slice_name[] = "OpenMP parallel";

static inline struct team *team_of(team_ticket ticket)
{
    return (struct team *)(ticket - ticket % TEAM_ROOM_BYTES);
}

void *team_room(team_ticket ticket)
{
    return team_of(ticket)->rooms[team_weight_of(ticket) != 0];
}

static inline bool is_barrier(enum raw_phase phase)
{
    return phase == RAW_PHASE_EXPLICIT || phase == RAW_PHASE_IMPLICIT;
}

/* NULL outside all regions. */
static inline struct share *open_share(const struct thread *thread)
{
    struct share *share = thread ? thread->openmp.current : NULL;

    return share && share->raw.phase != RAW_PHASE_NONE ? share : NULL;
}

static uint64_t read_clock(struct membership *own)
{
    own->last_reading.stamp = tick_stamp();
    return own->last_reading.ticks = region_ticks();
}

/* Where a span that begins now starts. No tick lies between there and now. */
static inline struct clock_reading start_span(struct membership *own)
{
    if (tick_stamp() != own->last_reading.stamp || !own->last_reading.ticks)
        read_clock(own);
    return own->last_reading;
}

/* What is chosen starts later by the time of a reading, which would count many times over. */
static uint64_t start_timing(struct membership *own, unsigned weight)
{
    uint64_t before = weight > 1 ? region_ticks() : 0, now = read_clock(own);

    return before ? now + ticks_between(before, now) : now;
}

/* What to enter for the time from `start` to `now`, and how many times. */
struct entry {
    uint64_t ticks, weight;
};

static struct entry entry_for(const struct team *team, unsigned weight, struct clock_reading span,
                              uint64_t start, uint64_t now)
{
    uint64_t length = ticks_between(span.ticks, now);

    if (weight)
        return (struct entry){ticks_between(start, now), length > team->short_span ? 1 : weight};
    return (struct entry){
        tick_stamp() == span.stamp ? 0 : hot_time_of_ticked(length, team->short_span, team->tick),
        1};
}

static void review(struct pace *pace, const struct team *team, unsigned hot_count, uint64_t now,
                   uint64_t lock_ticks)
{
    if (pace->count < COUNT_PER_REVIEW)
        return;
    uint64_t allowed = team->short_span * pace->count;
    bool is_hot = ticks_between(pace->since, now) < allowed / hot_count &&
                  lock_ticks - pace->lock_ticks < allowed / HOT_WAITS;

    *pace = (struct pace){now, lock_ticks, 0, is_hot && !is_tracing() && tick_stamp_works()};
}

/* Returns how many times it counted. */
static uint64_t end_phase(struct share *share, uint64_t now)
{
    struct entry entry = entry_for(share->team, share->weight, share->span, share->raw.since, now);

    share->raw.ticks[share->raw.phase] += entry.ticks * entry.weight;
    return entry.weight;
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
static void settle_barrier(struct share *share, uint64_t last_arrival, uint64_t now,
                           uint64_t weight)
{
    uint64_t all = share->raw.ticks[RAW_PHASE_EXPLICIT] + share->raw.ticks[RAW_PHASE_IMPLICIT];

    share->raw.imbalance_ticks +=
        ticks_between(ticks_between(last_arrival, now) * weight, all - share->settled_ticks) /
        share->size;
    share->settled_ticks = all;
}

static void arrive(const struct share *share, uint64_t now)
{
    _Atomic uint64_t *last = &share->team->last_arrivals[share->barriers % 2];

    for (uint64_t seen = *last; seen < now && !atomic_compare_exchange_weak(last, &seen, now);)
        continue;
}

static team_ticket choose_ticket(struct team *team, struct membership *own)
{
    team->pace.count++;
    if (team->skips) {
        team->skips--;
        return (uintptr_t)team;
    }
    team->skips = hot_skips(&own->random, 1U << team->weight_bits);
    return (uintptr_t)team + team->weight_bits + 1;
}

/* Instances that have become long are timed in full at once. */
static void review_instances(struct team *team, uint64_t wall_ticks, uint64_t now)
{
    if (team->pace.count < COUNT_PER_REVIEW && wall_ticks <= team->tick)
        return;
    uint64_t spacing = ticks_between(team->pace.since, now) / team->pace.count;

    team->pace = (struct pace){.since = now};
    team->weight_bits = 0;
    while (1U << team->weight_bits < MOST_HOT_WEIGHT && wall_ticks <= team->tick &&
           spacing << (team->weight_bits + 1) < team->short_span / TIMED_INSTANCES)
        team->weight_bits++;
    if (team->weight_bits && (is_tracing() || !tick_stamp_works()))
        team->weight_bits = 0;
    team->skips = team->weight_bits ? team->skips : 0;
}

team_ticket team_begin(const struct team_site *site)
{
    struct thread *thread = recorded_thread();
    struct team *team = thread && !recording.run->counts_exactly ? shares_team(thread, site) : NULL;

    if (!team)
        return 0;
    struct membership *own = &thread->openmp;
    team_ticket ticket = choose_ticket(team, own);
    unsigned weight = team_weight_of(ticket);

    team->outer = own->current;
    team->slice = is_tracing() ? trace_begin(TRACE_OPENMP, slice_name) : 0;
    team->span = start_span(own);
    team->leader->raw.instances++;
    team->leader->raw.start = weight ? start_timing(own, weight) : team->span.ticks;
    own->current = team->leader;
    return ticket;
}

static struct share *enlist(struct thread *thread, struct team *team, unsigned index)
{
    struct share *share = thread->openmp.as_worker;

    if (!share || share->team != team)
        share = team ? shares_of_worker(thread, team) : NULL;
    thread->openmp.current = thread->openmp.as_worker = share;
    thread->openmp.adoptive_region = share ? team->region : 0;
    regions_follow_team();
    if (share && share->index != index) {
        share->index = index;
        share->seat = shares_seat(team, index);
    }
    if (share && share->seat && *share->seat != share)
        *share->seat = share;
    return share;
}

void team_join(team_ticket ticket, unsigned index, unsigned size)
{
    struct thread *thread = recorded_thread();
    struct team *team = team_of(ticket);

    if (!thread)
        return;
    struct membership *own = &thread->openmp;
    struct share *share = index ? enlist(thread, team, index) : team ? team->leader : NULL;

    own->is_waiting = false;
    if (!share)
        return;
    share->size = size ? size : share->size ? share->size : 1;
    share->barriers = 0;
    share->salt = 0;
    share->raw.shares++;
    if (size > share->raw.most_threads)
        share->raw.most_threads = size;
    share->instance_weight = share->weight = (uint16_t)team_weight_of(ticket);
    share->raw.is_estimate |= share->weight != 1;
    share->span = index ? start_span(own) : team->span;
    share->joined = share->raw.since =
        share->weight ? start_timing(own, share->weight) : share->span.ticks;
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

/* The share of the next member that is still open, from `*index` on; NULL past the last. */
static struct share *next_member(struct team *team, unsigned *index)
{
    while (*index < team->leader->size) {
        struct share *_Atomic *seat = *index ? shares_seat(team, *index) : NULL;
        struct share *share = seat ? *seat : *index ? NULL : team->leader;

        ++*index;
        if (share && share->raw.phase != RAW_PHASE_NONE)
            return share;
    }
    return NULL;
}

/* So that their lines come from the workers' caches all at once. */
static void fetch_shares(struct team *team)
{
    for (unsigned index = 1; index < team->leader->size; index++) {
        struct share *_Atomic *seat = shares_seat(team, index);
        const char *share = seat ? (const char *)*seat : NULL;

        for (size_t at = 0; share && at < offsetof(struct share, next_in_bucket) + 63; at += 64)
            __builtin_prefetch(share + at, 1);
    }
}

static __attribute__((noinline)) void close_instance(struct team *team, struct membership *own,
                                                     unsigned weight)
{
    struct share *leader = team->leader, *share;
    uint64_t now = read_clock(own), last_arrival = 0;
    struct entry wall = entry_for(team, weight, team->span, leader->raw.start, now);

    fetch_shares(team);
    leader->raw.wall_ticks += wall.ticks * wall.weight;
    trace_wait(leader, now);
    for (unsigned i = 0; (share = next_member(team, &i));)
        if (is_barrier(share->raw.phase) && share->raw.since > last_arrival)
            last_arrival = share->raw.since;
    for (unsigned i = 0; (share = next_member(team, &i));) {
        share->size = leader->size;
        settle_barrier(share, last_arrival, now, end_phase(share, now));
        share->raw.since = now;
        share->raw.phase = RAW_PHASE_NONE;
    }
    review_instances(team, wall.ticks, now);
}

void team_end(team_ticket ticket)
{
    struct thread *thread = recorded_thread();
    struct team *team = team_of(ticket);

    /* After a fork inside the region, the team is the parent's. */
    if (!team || !thread || thread->openmp.current != team->leader)
        return;
    if (team_weight_of(ticket) || tick_stamp() != team->span.stamp)
        close_instance(team, &thread->openmp, team_weight_of(ticket));
    team->leader->raw.phase = RAW_PHASE_NONE;
    team->leader->raw.start = 0;
    thread->openmp.current = team->outer;
    thread->openmp.is_waiting = false;
    if (team->slice)
        trace_end(team->slice, 0);
}

/* All members choose the same barriers, so that they know the last arrival. */
static inline unsigned weight_of_next(struct share *share, struct membership *own,
                                      enum raw_phase phase)
{
    if (share->instance_weight != 1)
        return share->instance_weight;
    share->switch_pace.count++;
    if (!(is_barrier(phase) ? share->barrier_pace.is_hot : share->switch_pace.is_hot))
        return 1;
    share->raw.is_estimate = true;
    if (!is_barrier(phase))
        return random_below(&own->random, PHASE_WEIGHT) ? 0 : PHASE_WEIGHT;
    if (!share->salt)
        share->salt = *share->team_start;
    return hash_number(share->salt + share->barriers) % PHASE_WEIGHT ? 0 : PHASE_WEIGHT;
}

enum occasion { SWITCHING, FINISHING, PASSING };

static __attribute__((noinline)) void switch_by_clock(struct share *share, struct membership *own,
                                                      enum raw_phase phase, unsigned weight,
                                                      enum occasion occasion)
{
    bool has_ticked = tick_stamp() != share->span.stamp;
    uint64_t now = read_clock(own), counted = end_phase(share, now);

    trace_wait(share, now);
    if (occasion == PASSING && (share->weight || has_ticked))
        settle_barrier(share, share->team->last_arrivals[share->barriers % 2], now, counted);
    if (is_barrier(phase) && occasion != FINISHING)
        arrive(share, now);
    review(&share->switch_pace, share->team, HOT_SWITCHES, now, share->raw.ticks[RAW_PHASE_LOCK]);
    review(&share->barrier_pace, share->team, HOT_BARRIERS, now, 0);
    if (weight <= 1 || share->weight == 1 || has_ticked)
        share->span = own->last_reading;
    share->raw.since = weight > 1 ? start_timing(own, weight) : now;
    share->weight = (uint16_t)weight;
}

static inline enum raw_phase switch_phase(enum raw_phase phase, enum occasion occasion)
{
    struct thread *thread = recorded_thread();
    struct share *share = open_share(thread);

    if (thread)
        thread->openmp.is_waiting = phase != RAW_PHASE_WORK;
    if (!share)
        return RAW_PHASE_WORK;
    enum raw_phase before = share->raw.phase;

    if (phase != before) {
        unsigned weight = weight_of_next(share, &thread->openmp, phase);

        if (weight || share->weight || tick_stamp() != share->span.stamp)
            switch_by_clock(share, &thread->openmp, phase, weight, occasion);
        share->raw.phase = phase;
    }
    share->barriers += occasion == PASSING;
    share->barrier_pace.count += occasion == PASSING;
    return before;
}

enum raw_phase team_switch(enum raw_phase phase)
{
    return switch_phase(phase, SWITCHING);
}

void team_finish(void)
{
    switch_phase(RAW_PHASE_IMPLICIT, FINISHING);
}

void team_pass_barrier(void)
{
    switch_phase(RAW_PHASE_WORK, PASSING);
}
