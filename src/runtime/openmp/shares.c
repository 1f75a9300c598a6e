#include "runtime/openmp/shares.h"

#include "common/base/hash.h"
#include "runtime/core/clock.h"
#include "runtime/core/hot_calls.h"
#include "runtime/core/known_stacks.h"
#include "runtime/regions/node.h"

/* A recursion may start regions from countless stacks. Past this many, stacks are not told apart.
 */
enum { MOST_STACKS = 4096 };
/* A stack that can only be known by a walk gets one this often, once walks have had their share. */
enum { WALK_SPACING_NS = 30000 };

static struct share *find_share(struct membership *membership, uint64_t key)
{
    struct share *share = membership->buckets[key % SHARE_BUCKETS];

    while (share && share->key != key)
        share = share->next_in_bucket;
    return share;
}

/* The caller has entered its track. */
static struct share *add_share(struct thread *thread, uint64_t key, struct team *team)
{
    struct share **bucket = &thread->openmp.buckets[key % SHARE_BUCKETS];
    struct share *share = track_append(&thread->call_track, RAW_SHARE, sizeof *share, 0);

    if (!share)
        return NULL;
    share->raw.team = team->number;
    share->team = team;
    share->team_start = team->leader ? &team->leader->raw.start : &share->raw.start;
    share->key = key;
    share->next_in_bucket = *bucket;
    lane_commit(&thread->call_track.lane);
    return *bucket = share;
}

/* `frames` are innermost first. */
static bool define_team(const struct raw_team *team, const raw_frame *frames, size_t depth)
{
    size_t size = sizeof *team + depth * sizeof *frames;
    bool has_objects = track_define_object(team->place) && track_define_object(team->runtime);

    for (size_t i = 0; i < depth && has_objects; i++)
        has_objects = track_define_object(frames[i]);
    struct raw_chunk *chunk =
        has_objects ? stream_claim(&recording.image->stream, RAW_CHUNK_DEFINITIONS, size) : NULL;
    if (!chunk) {
        stream_drop(&recording.image->stream, RAW_DROP_TOTALS, 1);
        return false;
    }
    struct raw_team *record = (struct raw_team *)(chunk + 1);
    *record = *team;
    record->head = (struct raw_record){RAW_TEAM, size};
    for (size_t i = 0; i < depth; i++)
        record->frames[i] = frames[depth - 1 - i];
    atomic_store_explicit(&chunk->used, (uint32_t)(sizeof *chunk + size), memory_order_release);
    return true;
}

static struct share *add_team(struct thread *thread, uint64_t key, const struct team_site *site,
                              uint32_t level, size_t depth)
{
    static _Atomic uint32_t count;
    struct raw_team raw = {.number = ++count,
                           .level = level,
                           .is_body = site->is_body,
                           .place = unwind_frame_at(site->place),
                           .runtime = unwind_frame_at(site->runtime)};
    struct team *team =
        define_team(&raw, thread->call_track.frames, depth) ? lasting_memory(sizeof *team) : NULL;

    if (!team)
        return NULL;
    double ns_per_tick = region_seconds_per_tick() * 1e9; /* gives the stream the clock's rate */

    thread->openmp.team_count++;
    thread->openmp.random += clock_now();
    team->number = raw.number;
    team->level = level;
    team->region = region_current_number();
    team->short_span = (uint64_t)(HOT_SHORT_SPAN_NS / ns_per_tick);
    team->tick = (uint64_t)((double)recording.tick_ns / ns_per_tick);
    return team->leader = add_share(thread, key, team);
}

static bool may_walk(struct thread *thread)
{
    uint64_t now_ns = clock_now();

    if (!known_stacks_can_walk(thread) && now_ns < thread->openmp.walk_ns + WALK_SPACING_NS)
        return false;
    thread->openmp.walk_ns = now_ns;
    return true;
}

static __attribute__((noinline)) struct share *
walk_to_share(struct thread *thread, const struct team_site *site, uint64_t place, uint32_t level)
{
    struct track *track = &thread->call_track;
    struct share *share = NULL;
    size_t depth;

    if (may_walk(thread)) {
        uint64_t key = place + known_stack_walk(thread, site->frame, &depth).key;

        share = find_share(&thread->openmp, key);
        if (!share && thread->openmp.team_count < MOST_STACKS)
            return add_team(thread, key, site, level, track_mark_team(track, depth));
    }
    if (share || (share = find_share(&thread->openmp, place)))
        return share;
    track->frames[0] = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_CALLERS_UNKNOWN);
    return add_team(thread, place, site, level, 1);
}

struct team *shares_team(struct thread *thread, const struct team_site *site)
{
    const struct share *outer = thread->openmp.current;
    bool is_nested = outer && outer->raw.phase != RAW_PHASE_NONE;
    uint32_t level = is_nested ? outer->team->level + 1 : 1;
    uint64_t around = (uint64_t)(membership_team(&thread->openmp) * 64 + level) << 32;
    uint64_t place =
        hash_number(site->place * 0x9e3779b97f4a7c15ULL + around + region_current_number());

    if (!track_enter(&thread->call_track))
        return NULL;
    uint64_t stack = known_stack_find(thread, site->frame).key;
    struct share *share = stack ? find_share(&thread->openmp, place + stack) : NULL;

    if (!share)
        share = walk_to_share(thread, site, place, level);
    track_leave(&thread->call_track);
    return share ? share->team : NULL;
}

struct share *_Atomic *shares_seat(struct team *team, unsigned index)
{
    struct seats *row = &team->seats;

    for (; row && index >= SEATS_IN_A_ROW; index -= SEATS_IN_A_ROW, row = row->next)
        if (!row->next)
            atomic_compare_exchange_strong(&row->next, &(struct seats *){NULL},
                                           lasting_memory(sizeof *row));
    return row ? &row->shares[index] : NULL;
}

struct share *shares_of_worker(struct thread *thread, struct team *team)
{
    struct share *share = find_share(&thread->openmp, team->number);

    if (!share && track_enter(&thread->call_track)) {
        share = add_share(thread, team->number, team);
        track_leave(&thread->call_track);
    }
    return share;
}
