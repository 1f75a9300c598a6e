#include "tool/result/merge_arrows.h"

#include "common/base/alloc.h"
#include "tool/result/timeline.h"

#include <string.h>

enum {
    LEAST_FLIGHT_NS = 16, /* an export may move an edge by a few */
    FIRST_SLACK_NS = 256,
    MOST_ROUNDS = 256,
};

/* A damaged block's moments may be anywhere; below this no sum overflows. */
static const uint64_t most_ns = 1ULL << 52;

struct arrow_end {
    uint64_t id;
    int64_t time_ns; /* since its part's start */
    uint32_t part;
    bool is_receive;
};

/* The receiver's clock must move by `least_ns` more than the sender's. */
struct bound {
    uint32_t sender, receiver;
    int64_t least_ns;
};

struct bounds {
    VEC(struct bound) all;
    struct map by_pair;
};

/* An arrow runs from the start of one slice to the end of another. A thread's blocks come latest
 * first, and a message may be a block later than its slice. */
void arrows_add(struct arrows *arrows, const struct profile *part, uint32_t index)
{
    struct timeline_reader reader = {0};
    uint64_t slice_start_ns = 0;

    for (size_t i = part->ranks.count ? part->timeline.count : 0; i-- > 0;) {
        if (!timeline_read(&reader, &part->timeline.items[i]))
            continue;
        VEC_EACH(event, &reader.events) {
            bool is_receive = event->kind == TIMELINE_RECEIVE;
            uint64_t time_ns = is_receive ? event->end_ns : slice_start_ns;

            if (event->kind == TIMELINE_SLICE)
                slice_start_ns = event->start_ns;
            else if ((is_receive || event->kind == TIMELINE_SEND) && time_ns < most_ns)
                VEC_PUSH(&arrows->ends,
                         (struct arrow_end){event->value, (int64_t)time_ns, index, is_receive});
        }
    }
    timeline_reader_free(&reader);
}

static int by_id(const void *left, const void *right)
{
    const struct arrow_end *a = left, *b = right;

    return a->id != b->id ? COMPARE(a->id, b->id) : COMPARE(a->is_receive, b->is_receive);
}

/* Leaves each send with its receive after it, if they are in two parts. An id that comes more often
 * is of several jobs, and says nothing. */
static void keep_pairs(struct arrows *arrows)
{
    struct arrow_end *ends = arrows->ends.items;
    size_t kept = 0;

    VEC_SORT(&arrows->ends, by_id);
    for (size_t first = 0, next = 0; first < arrows->ends.count; first = next) {
        while (next < arrows->ends.count && ends[next].id == ends[first].id)
            next++;
        if (next == first + 2 && !ends[first].is_receive && ends[first + 1].is_receive &&
            ends[first].part != ends[first + 1].part) {
            ends[kept++] = ends[first];
            ends[kept++] = ends[first + 1];
        }
    }
    arrows->ends.count = kept;
}

static int64_t flight_of(const struct arrow_end *pair, const struct placed_part *parts)
{
    return parts[pair[1].part].start_ns + pair[1].time_ns -
           (parts[pair[0].part].start_ns + pair[0].time_ns);
}

static void add_bound(struct bounds *bounds, struct bound bound)
{
    uint32_t fresh = (uint32_t)bounds->all.count;
    uint32_t index = map_intern(&bounds->by_pair, map_pair(bound.sender, bound.receiver), fresh);

    if (index == fresh)
        VEC_PUSH(&bounds->all, bound);
    else if (bound.least_ns > bounds->all.items[index].least_ns)
        bounds->all.items[index] = bound;
}

/* Bellman and Ford's relaxation. False if no moves come within `slack_ns` of every bound. */
static bool find_moves(const struct bounds *bounds, int64_t slack_ns, int64_t *moves, size_t count)
{
    memset(moves, 0, count * sizeof *moves);
    for (size_t round = 0; round < count && round < MOST_ROUNDS; round++) {
        bool is_settled = true;

        VEC_EACH(bound, &bounds->all) {
            int64_t least_ns = moves[bound->sender] + bound->least_ns - slack_ns;

            if (least_ns > INT64_MAX / 4)
                return false;
            if (moves[bound->receiver] < least_ns) {
                moves[bound->receiver] = least_ns;
                is_settled = false;
            }
        }
        if (is_settled)
            return true;
    }
    return false;
}

size_t arrows_straighten(struct arrows *arrows, struct placed_part *parts, size_t count)
{
    int64_t *moves = alloc_array(count, sizeof *moves), slack_ns = 0;
    struct bounds bounds = {0};
    size_t backwards = 0;

    keep_pairs(arrows);
    for (size_t i = 0; i < arrows->ends.count; i += 2) {
        const struct arrow_end *pair = &arrows->ends.items[i];
        struct bound bound = {parts[pair[0].part].clock, parts[pair[1].part].clock,
                              LEAST_FLIGHT_NS - flight_of(pair, parts)};

        if (bound.sender != bound.receiver)
            add_bound(&bounds, bound);
    }
    while (!find_moves(&bounds, slack_ns, moves, count))
        slack_ns = slack_ns ? 2 * slack_ns : FIRST_SLACK_NS;
    for (size_t i = 0; i < count; i++)
        parts[i].start_ns += moves[parts[i].clock];
    for (size_t i = 0; i < arrows->ends.count; i += 2)
        backwards += flight_of(&arrows->ends.items[i], parts) <= 0;
    VEC_FREE(&bounds.all);
    map_free(&bounds.by_pair);
    free(moves);
    return backwards;
}

void arrows_free(struct arrows *arrows)
{
    VEC_FREE(&arrows->ends);
}
