/* Counts the whole process, and writes the translator's harvests to the stream. */
#include "common/base/syscall.h"
#include "common/stream/exact_record.h"
#include "exact/context.h"
#include "runtime/core/clock.h"
#include "runtime/core/recording.h"
#include "runtime/core/track.h"
#include "runtime/unwind/unwind.h"

#include <errno.h>
#include <string.h>

enum { VALUES_A_PIECE = 256, ANY_OWNER = 1 };

/* What belongs to one image. A fork zeroes it, so the child's stream gets its own definitions. */
struct written {
    struct track track; /* a thread's own cannot be used, since there may be no TLS */
    uint8_t is_defined[COUNTERS_MOST / 8];
    struct raw_value piece[VALUES_A_PIECE];
};

static struct written *written;

/* NULL in the child of a fork until its handlers have run. */
static struct raw_exact *image_state(void)
{
    return is_recording() ? &recording.image->stream.header->exact : NULL;
}

static void note_trouble(enum raw_trouble trouble, raw_frame place)
{
    struct raw_exact *state = image_state();

    if (!state || state->trouble)
        return;
    track_define_object(place);
    state->trouble = trouble;
    state->trouble_place = place;
}

static void *append(enum raw_type type, size_t size)
{
    written->track.lane.stream = &recording.image->stream;
    written->track.owner = ANY_OWNER;
    return track_append(&written->track, type, size, 0);
}

static bool define(uint32_t number, const struct exact_counter *counter)
{
    uint8_t *byte = &written->is_defined[number / 8], bit = 1 << number % 8;

    if (*byte & bit)
        return true;
    struct raw_counter *record =
        track_define_object(counter->identity)
            ? append(RAW_COUNTER, offsetof(struct raw_counter, bytes) + counter->size)
            : NULL;
    if (!record)
        return false;
    record->number = number;
    record->place = counter->identity;
    record->size = counter->size;
    record->is_repeats = counter->is_repeats;
    record->is_fall_through = counter->is_fall_through;
    memcpy(record->bytes, counter->bytes, counter->size);
    lane_commit(&written->track.lane);
    *byte |= bit;
    return true;
}

/* Writes the values from `*next` on that fit in one piece, and moves `*next` past them. */
static bool write_piece(const struct exact_harvest *harvest, uint32_t *next)
{
    uint32_t number = *next;
    size_t count = 0;

    for (; number < harvest->count && count < VALUES_A_PIECE; number++) {
        int64_t value = __atomic_load_n(&harvest->values[number], __ATOMIC_RELAXED);
        if (!value)
            continue;
        if (!define(number, &harvest->counters[number]))
            return false;
        written->piece[count++] = (struct raw_value){number, value};
    }
    size_t size = count * sizeof *written->piece;
    struct raw_harvest *record = append(RAW_HARVEST, sizeof *record + size);
    if (!record)
        return false;
    record->serial = harvest->serial;
    record->tid = harvest->tid;
    record->is_first = *next == 0;
    record->is_last = number == harvest->count;
    record->time_ns = clock_now();
    memcpy(record->values, written->piece, size);
    lane_commit(&written->track.lane);
    *next = number;
    return true;
}

static void on_harvest(const struct exact_harvest *harvest)
{
    for (uint32_t next = 0; is_recording() && next < harvest->count;) {
        if (!write_piece(harvest, &next)) {
            note_trouble(RAW_TROUBLE_NO_SPACE, 0);
            return;
        }
    }
}

static void on_settled(bool is_exit)
{
    struct raw_exact *state = image_state();

    if (state)
        state->ending = is_exit ? RAW_ENDED_BY_EXIT : RAW_ENDED_BY_EXEC;
}

static void on_trouble(enum exact_trouble trouble, uintptr_t address)
{
    static const enum raw_trouble stored[] = {
        [EXACT_NO_MEMORY] = RAW_TROUBLE_NO_MEMORY,     [EXACT_USES_GS] = RAW_TROUBLE_USES_GS,
        [EXACT_BAD_CODE] = RAW_TROUBLE_BAD_CODE,       [EXACT_ESCAPED] = RAW_TROUBLE_ESCAPED,
        [EXACT_OTHER_ZYDIS] = RAW_TROUBLE_OTHER_ZYDIS, [EXACT_BREAKPOINT] = RAW_TROUBLE_BREAKPOINT,
    };

    note_trouble(stored[trouble], address ? unwind_frame_at(address) : 0);
}

static void on_forked(void)
{
    atomic_fetch_add(&recording.run->counted_forks, 1);
}

/* The preload's own constructor has a priority, so it has run. */
__attribute__((constructor)) static void start_counting(void)
{
    static const struct exact_observer observer = {
        .identify = unwind_frame_at,
        .harvest = on_harvest,
        .settled = on_settled,
        .trouble = on_trouble,
        .forked = on_forked,
    };
    int saved_errno = errno;

    if (!is_recording())
        return;
    written = map_pages(sizeof *written);
    enum exact_trouble trouble =
        written && SYSCALL(madvise, written, sizeof *written, MADV_WIPEONFORK) == 0
            ? exact_count_process(&observer)
            : EXACT_NO_MEMORY;
    if (trouble)
        on_trouble(trouble, 0);
    errno = saved_errno;
}
