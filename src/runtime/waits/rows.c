#include "runtime/waits/rows.h"

#include "common/base/decimal.h"
#include "common/base/hash.h"
#include "common/base/syscall.h"
#include "runtime/waits/repeats.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

/* Past this many rows, a thread's further files and locks share one name. */
enum { MOST_NAMED_ROWS = 4096 };
/* A site in a library says nothing of the program, so its first calls get their stacks. */
enum { FIRST_WALKED_CALLS = 100 };
#define OTHERS "[others]"

_Atomic uint32_t file_generations[FILE_GENERATIONS];

void wait_forget_files(unsigned first, unsigned last)
{
    for (unsigned i = 0; i < FILE_GENERATIONS && first <= last && i <= last - first; i++)
        atomic_fetch_add_explicit(&file_generations[(first + i) % FILE_GENERATIONS], 1,
                                  memory_order_relaxed);
}

void rows_start(struct thread_waits *waits)
{
    waits->slots = waits->first_slots;
    waits->slot_mask = FIRST_WAIT_SLOTS - 1;
}

static void free_slots(const struct thread_waits *waits, struct wait_slot *slots, size_t count)
{
    if (slots && slots != waits->first_slots)
        SYSCALL(munmap, slots, count * sizeof *slots);
}

void rows_free(struct thread_waits *waits)
{
    free_slots(waits, waits->slots, waits->slot_mask + 1ULL);
    rows_start(waits);
}

static bool grow(struct thread_waits *waits)
{
    struct wait_slot *old = waits->slots;
    size_t count = waits->slot_mask + 1ULL;
    struct wait_slot *slots = map_pages(8 * count * sizeof *slots);

    if (!slots)
        return false;
    waits->slots = slots;
    waits->slot_mask = (uint32_t)(8 * count - 1);
    for (size_t i = 0; i < count; i++)
        if (old[i].key)
            *rows_find(waits, old[i].key) = old[i];
    free_slots(waits, old, count);
    return true;
}

static struct wait_slot *add_slot(struct thread_waits *waits, uint64_t key, struct raw_wait *row)
{
    if (4ULL * waits->slot_count >= 3ULL * waits->slot_mask && !grow(waits))
        return NULL;
    struct wait_slot *slot = rows_find(waits, key);
    waits->slot_count++;
    *slot = (struct wait_slot){.key = key, .row = row};
    return slot;
}

static raw_frame defined_frame(uintptr_t address)
{
    raw_frame frame = unwind_frame_at(address);

    return track_define_object(frame) ? frame : 0;
}

/* What tells rows apart. Their stack is the first `depth` of the track's frames. */
struct identity {
    const struct wait_call *call;
    const char *file;
    uintptr_t lock;
    size_t depth;
    bool is_unwalked;
};

static struct raw_wait *write_row(struct thread *thread, const struct identity *identity)
{
    const struct wait_call *call = identity->call;
    struct track *track = &thread->call_track;
    raw_frame lock = identity->lock ? defined_frame(identity->lock) : 0;
    raw_frame holder[RAW_HOLDER_DEPTH] = {0};

    for (size_t i = 0; i < RAW_HOLDER_DEPTH && taker_call(call->holder, i); i++)
        holder[i] = defined_frame(taker_call(call->holder, i) - 1);
    size_t length = strlen(identity->file);
    struct raw_wait *row = track_append(track, RAW_WAIT, sizeof *row + length + 1, identity->depth);

    if (!row)
        return NULL;
    row->number = ++thread->waits.row_count;
    row->kind = (uint8_t)call->kind;
    row->is_unwalked = identity->is_unwalked;
    row->lock = lock;
    memcpy(row->holder, holder, sizeof holder);
    memcpy(row->call, call->name, strnlen(call->name, sizeof row->call - 1));
    memcpy(row->file, identity->file, length);
    lane_commit(&track->lane);
    return row;
}

static uint64_t key_of(uint64_t place_key, const struct identity *identity)
{
    return key_with(key_with(place_key, identity->lock),
                    hash_bytes(identity->file, strlen(identity->file)));
}

static struct raw_wait *row_for(struct thread *thread, struct identity identity)
{
    struct thread_waits *waits = &thread->waits;
    uint64_t place_key =
        key_with(key_with(0, (uintptr_t)identity.call->name), identity.call->holder);

    for (size_t i = 0; i < identity.depth; i++)
        place_key = key_with(place_key, thread->call_track.frames[i]);
    uint64_t key = key_of(place_key, &identity);
    struct raw_wait *row = rows_find(waits, key)->row;
    if (!row && waits->row_count >= MOST_NAMED_ROWS && (identity.lock || identity.file[0])) {
        identity.lock = 0;
        identity.file = OTHERS;
        key = key_of(place_key, &identity);
        row = rows_find(waits, key)->row;
    }
    if (!row && (row = write_row(thread, &identity)))
        add_slot(waits, key, row);
    return row;
}

struct raw_wait *rows_for_stack(struct thread *thread, const struct wait_call *call,
                                const char *file)
{
    size_t depth = unwind_caller(thread->stack, thread->call_track.frames);
    uintptr_t lock = wait_kind_is_io(call->kind) ? 0 : call->object;

    return row_for(thread, (struct identity){call, file, lock, depth, false});
}

/* `room` holds PATH_MAX. The inode that follows "pipe" or "socket" is left off. */
static const char *read_file_name(uintptr_t file, char *room)
{
    char path[sizeof "/proc/thread-self/fd/" + DECIMAL_BYTES];

    *decimal_put(stpcpy(path, "/proc/thread-self/fd/"), file) = '\0';
    long length = SYSCALL(readlinkat, AT_FDCWD, path, room, PATH_MAX - 1);
    room[length > 0 ? length : 0] = '\0';
    for (char *at = room; room[0] != '/' && *at; at++)
        if (at[0] == ':' && at[1] == '[' && at[2] >= '0' && at[2] <= '9')
            at[0] = at[1] = '\0';
    return room;
}

struct wait_slot *rows_for_site(struct thread *thread, const struct wait_call *call)
{
    struct thread_waits *waits = &thread->waits;
    raw_frame *frames = thread->call_track.frames;
    uint32_t generation = generation_of(call->object);
    bool has_file = wait_kind_is_io(call->kind) && call->object <= INT_MAX;
    bool is_named = waits->named_row && waits->named_file == call->object &&
                    waits->named_generation == generation;
    const char *file = !has_file  ? ""
                       : is_named ? waits->named_row->file
                                  : read_file_name(call->object, (char *)(frames + 1));

    frames[0] = unwind_frame_at(call->site - 1);
    struct raw_wait *row = row_for(thread, (struct identity){call, file, 0, 1, true});
    if (!row)
        return NULL;
    if (has_file) {
        waits->named_row = row;
        waits->named_file = call->object;
        waits->named_generation = generation;
    }
    struct wait_slot *slot = rows_find(waits, site_key_of(call));
    if (!slot->key) {
        if (!(slot = add_slot(waits, site_key_of(call), row)))
            return NULL;
        slot->suspicion = FIRST_WALKED_CALLS;
        slot->is_in_run_time = repeats_suit(call);
    }
    slot->row = row;
    slot->generation = generation;
    /* A descriptor that is not open has no name yet, and nothing will close it. */
    if (has_file && !file[0] && SYSCALL(fstat, call->object, frames) != 0)
        wait_forget_files((unsigned)call->object, (unsigned)call->object);
    return slot;
}
