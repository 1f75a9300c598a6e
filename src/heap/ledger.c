#include "heap/ledger.h"

#include "common/base/hash.h"
#include "heap/room.h"
#include "runtime/core/recording.h"

enum { SPARE_BYTES = 256 * 1024, CLASS_BITS = 7, ORIGIN_BITS = 27 };
/* Blocks share a shard by address, digests fall into 16, and tallies share one by thread. */
enum { NEAR_BLOCK_BITS = 18, NEAR_DIGEST_BITS = 60 };

_Static_assert(sizeof(struct origin) == CACHE_LINE_BYTES, "an origin takes a line");
_Static_assert(sizeof(struct tally) == CACHE_LINE_BYTES, "a tally takes a line");

void clerk_init(struct clerk *clerk)
{
    clerk->track.lane.stream = &recording.image->stream;
    clerk->track.lane.last_stack = clerk->last_stack;
    clerk->track.frames = clerk->frames;
}

/* A zeroed cache line and a record for it, which is left in `raw`. With `growth` held. */
static void *add_record(struct ledger *ledger, struct clerk *clerk, struct lane_event event,
                        void **raw)
{
    if (ledger->spare == ledger->spare_end && !ledger->is_full) {
        ledger->spare = room_take(SPARE_BYTES);
        ledger->spare_end = ledger->spare ? ledger->spare + SPARE_BYTES : NULL;
    }
    if (ledger->is_full || !ledger->spare || ledger->origin_count >> ORIGIN_BITS ||
        !(*raw = track_append(&clerk->track, event.type, event.size, event.depth))) {
        ledger->is_full = true;
        return NULL;
    }
    ledger->spare += CACHE_LINE_BYTES;
    return ledger->spare - CACHE_LINE_BYTES;
}

static struct origin *add_origin(struct ledger *ledger, struct clerk *clerk, size_t depth)
{
    struct lane_event event = {
        .type = RAW_HEAP_STACK, .size = sizeof(struct raw_heap_stack), .depth = depth};
    void *record;
    struct origin *origin = add_record(ledger, clerk, event, &record);

    if (origin) {
        struct raw_heap_stack *raw = record;

        origin->number = raw->number = ledger->origin_count++;
        origin->gauge.peak = &raw->peak_bytes;
        lane_commit(&clerk->track.lane);
    }
    return origin;
}

static struct tally *add_tally(struct ledger *ledger, struct clerk *clerk, struct origin *origin,
                               unsigned size_class)
{
    struct lane_event event = {.type = RAW_HEAP_TOTAL, .size = sizeof(struct raw_heap_total)};
    void *record;

    lock_take(&ledger->growth);
    struct tally *tally = add_record(ledger, clerk, event, &record);
    lock_release(&ledger->growth);
    if (tally) {
        tally->size_class = size_class;
        tally->origin = origin;
        tally->process_purse = &clerk->process_purse;
        tally->raw = record;
        tally->raw->stack = origin->number;
        tally->raw->least_bytes = UINT64_MAX;
        lane_commit(&clerk->track.lane);
    }
    return tally;
}

bool ledger_open(struct ledger *ledger, struct clerk *clerk)
{
    ledger->raw = track_append(&clerk->track, RAW_HEAP, sizeof *ledger->raw, 0);
    if (!ledger->raw)
        return false;
    lane_commit(&clerk->track.lane);
    ledger->gauge.peak = &ledger->raw->peak_bytes;
    ledger->blocks.near_bits = NEAR_BLOCK_BITS;
    ledger->origins.near_bits = NEAR_DIGEST_BITS;
    ledger->tallies.near_bits = ORIGIN_BITS + CLASS_BITS;
    clerk->frames[0] = raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_CALLERS_UNKNOWN);

    struct origin *origin = add_origin(ledger, clerk, 1);

    /* Its class is that of no size. */
    ledger->unplaced = origin ? add_tally(ledger, clerk, origin, 1) : NULL;
    return ledger->unplaced;
}

/* 127 bits stand for a stack, so that an origin's memory does not grow with its depth. */
static struct entry digest_of(const raw_frame *frames, size_t depth)
{
    uint64_t first = depth, second = 0;

    for (size_t i = 0; i < depth; i++) {
        first = hash_number(first ^ frames[i]);
        second = hash_number(second + first);
    }
    return (struct entry){.key = first | 1, .number = second};
}

/* Moves `digest` on past the keys that other stacks have. */
static struct origin *find_origin(struct ledger *ledger, struct entry *digest)
{
    for (;; digest->key += 2) {
        struct entry found = table_find(&ledger->origins, digest->key);

        if (!found.item || found.number == digest->number)
            return found.item;
    }
}

struct origin *ledger_origin(struct ledger *ledger, struct clerk *clerk, size_t depth)
{
    struct entry digest = digest_of(clerk->frames, depth);
    struct origin *origin = find_origin(ledger, &digest);

    if (origin || ledger->is_full)
        return origin;
    lock_take(&ledger->growth);
    origin = find_origin(ledger, &digest);
    if (!origin) {
        digest.item = origin = add_origin(ledger, clerk, depth);
        if (origin && !table_swap(&ledger->origins, &digest))
            ledger->is_full = true;
    }
    lock_release(&ledger->growth);
    return origin;
}

struct tally *ledger_tally(struct ledger *ledger, struct clerk *clerk, struct origin *origin,
                           unsigned size_class)
{
    if (!origin)
        return ledger->unplaced;

    uint64_t key =
        ((uint64_t)clerk->track.owner << ORIGIN_BITS | origin->number) << CLASS_BITS | size_class;
    struct tally *tally = table_find(&ledger->tallies, key).item;

    if (!tally && !ledger->is_full) {
        tally = add_tally(ledger, clerk, origin, size_class);
        if (tally && !table_swap(&ledger->tallies, &(struct entry){.key = key, .item = tally}))
            ledger->is_full = true;
    }
    return tally ? tally : ledger->unplaced;
}
