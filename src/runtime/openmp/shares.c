#include "runtime/openmp/shares.h"

#include "common/base/hash.h"
#include "runtime/regions/node.h"

/* A recursion may start regions from countless stacks. Past this many, stacks are not told apart.
 */
enum { MOST_STACKS = 4096 };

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

static struct share *add_team(struct thread *thread, uint64_t key, struct team_site site,
                              struct team fresh, size_t depth)
{
    static _Atomic uint32_t count;
    struct raw_team raw = {.number = ++count,
                           .level = fresh.level,
                           .is_body = site.is_body,
                           .place = unwind_frame_at(site.place),
                           .runtime = unwind_frame_at(site.runtime)};
    struct team *team =
        define_team(&raw, thread->call_track.frames, depth) ? lasting_memory(sizeof *team) : NULL;

    if (!team)
        return NULL;
    region_seconds_per_tick(); /* gives the stream the clock's rate */
    thread->openmp.team_count++;
    *team = fresh;
    team->number = raw.number;
    return team->leader = add_share(thread, key, team);
}

static uint64_t key_of_stack(uint64_t key, const raw_frame *frames, size_t depth)
{
    for (size_t i = 0; i < depth; i++)
        key = hash_number(key ^ frames[i]);
    return key;
}

struct team *shares_team(struct thread *thread, struct team_site site)
{
    struct track *track = &thread->call_track;
    struct share *outer = thread->openmp.current;
    bool is_nested = outer && outer->raw.phase != RAW_PHASE_NONE;
    struct team team = {.level = is_nested ? outer->team->level + 1 : 1,
                        .region = region_current_number()};

    if (!track_enter(track))
        return NULL;
    size_t depth = track_mark_team(track, unwind_caller(thread->stack, track->frames));
    uint64_t place = hash_number(hash_number(unwind_frame_at(site.place)) ^
                                 ((uint64_t)team.level << 32 | team.region));
    uint64_t key = key_of_stack(place, track->frames, depth);
    struct share *share = find_share(&thread->openmp, key);

    if (!share && thread->openmp.team_count >= MOST_STACKS) {
        track->frames[0] = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_CALLERS_UNKNOWN);
        depth = 1;
        share = find_share(&thread->openmp, key = place);
    }
    if (!share)
        share = add_team(thread, key, site, team, depth);
    track_leave(track);
    return share ? share->team : NULL;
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
