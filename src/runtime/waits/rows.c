#include "runtime/waits/rows.h"

#include "common/base/syscall.h"
#include "runtime/core/known_stacks.h"
#include "runtime/waits/quick.h"
#include "runtime/waits/schedule.h"

#include <string.h>

/* Past this many rows a thread's further files and locks share one name. The limit rises with its
 * age, so that a flood of files does not take the names of all later ones. */
enum { FIRST_NAMED_ROWS = 4096, MOST_NAMED_ROWS = 16384, NS_PER_NAMED_ROW = 5000000 };
/* A site in a library says nothing of the program, so its first calls get their stacks. */
enum { FIRST_CALLS = 100, CALLS_TO_FIRST_REVIEW = 256 };
enum { GROWTH = 4 };

static inline uint64_t key_with(uint64_t key, uint64_t value)
{
    key = (key ^ value) * 0x9e3779b97f4a7c15ULL;
    return (key ^ key >> 32) | 1ULL << 63;
}

/* The key's entry, or the free one where it would go. */
static inline uint64_t *entry_for(const struct key_table *table, size_t size, uint64_t key)
{
    for (uint64_t index = key * 0x9e3779b97f4a7c15ULL >> 32;; index++) {
        uint64_t *entry = (uint64_t *)((char *)table->entries + (index & table->mask) * size);

        if (*entry == key || !*entry)
            return entry;
    }
}

static void free_entries(const struct key_table *table, size_t size, const void *first)
{
    if (table->entries && table->entries != first)
        SYSCALL(munmap, table->entries, (table->mask + 1ULL) * size);
}

/* `first` is where the table started. NULL if there is no room. */
static void *add_entry(struct key_table *table, size_t size, const void *first, uint64_t key)
{
    if (4ULL * table->count >= 3ULL * table->mask) {
        size_t count = table->mask + 1ULL;
        struct key_table larger = {map_pages(GROWTH * count * size), (uint32_t)(GROWTH * count - 1),
                                   table->count};

        if (!larger.entries)
            return NULL;
        for (size_t i = 0; i < count; i++) {
            const uint64_t *old = (const uint64_t *)((char *)table->entries + i * size);
            if (*old)
                memcpy(entry_for(&larger, size, *old), old, size);
        }
        free_entries(table, size, first);
        *table = larger;
    }
    uint64_t *entry = entry_for(table, size, key);
    table->count++;
    *entry = key;
    return entry;
}

void rows_start(struct thread_waits *waits)
{
    waits->sites = (struct key_table){waits->first_sites, FIRST_SITES - 1, 0};
    waits->rows = (struct key_table){waits->first_rows, FIRST_ROWS - 1, 0};
}

void rows_free(struct thread_waits *waits)
{
    free_entries(&waits->sites, sizeof(struct wait_site), waits->first_sites);
    free_entries(&waits->rows, sizeof(struct row_slot), waits->first_rows);
    rows_start(waits);
}

/* A language's run time makes all of a program's reads and writes from one site. */
static bool is_in_run_time(uintptr_t site)
{
    static const char run_times[][16] = {"libc.", "libstdc++.", "libc++.", "libgfortran."};
    const struct code_object *object = unwind_object(raw_frame_object(unwind_frame_at(site)));
    const char *name = object ? strrchr(object->path, '/') : NULL;

    for (size_t i = 0; name && i < sizeof run_times / sizeof *run_times; i++)
        if (strncmp(name + 1, run_times[i], strlen(run_times[i])) == 0)
            return true;
    return false;
}

static __attribute__((noinline)) struct wait_site *
add_site(struct thread_waits *waits, const struct wait_call *call, uint64_t key)
{
    struct wait_site *site = add_entry(&waits->sites, sizeof *site, waits->first_sites, key);

    if (!site)
        return NULL;
    site->return_address = call->frame->return_address;
    site->stacks_left = FIRST_CALLS;
    site->calls_to_review = CALLS_TO_FIRST_REVIEW;
    site->review_cpu_ns = waits->mark.cpu_ns;
    site->is_for_lock =
        call->kind == WAIT_MUTEX || call->kind == WAIT_RWLOCK || call->kind == WAIT_OPENMP;
    site->wants_stacks =
        !wait_kind_is_io(call->kind) || is_in_run_time(call->frame->return_address);
    return site;
}

struct wait_site *rows_site_with(const struct thread_waits *waits, uint64_t key)
{
    return (struct wait_site *)entry_for(&waits->sites, sizeof(struct wait_site), key);
}

struct wait_site *rows_site(struct thread *thread, const struct wait_call *call)
{
    struct wait_site *site = rows_site_with(&thread->waits, site_key_of(call));

    return site->key ? site : add_site(&thread->waits, call, site_key_of(call));
}

/* What tells rows apart. */
struct identity {
    const struct wait_call *call;
    const struct file_name *file;
    uintptr_t lock;
    uint64_t place; /* a site's key, or a stack's */
    size_t depth;   /* of the track's frames, or 0 if they are not the call's */
    bool is_unwalked;
};

static raw_frame defined_frame(uintptr_t address)
{
    raw_frame frame = unwind_frame_at(address);

    return track_define_object(frame) ? frame : 0;
}

static struct raw_wait *write_row(struct thread *thread, const struct identity *identity)
{
    const struct wait_call *call = identity->call;
    struct track *track = &thread->call_track;
    raw_frame lock = identity->lock ? defined_frame(identity->lock) : 0;
    raw_frame holder[RAW_HOLDER_DEPTH] = {0};

    for (size_t i = 0; i < RAW_HOLDER_DEPTH && taker_call(call->holder, i); i++)
        holder[i] = defined_frame(taker_call(call->holder, i) - 1);
    size_t length = strlen(identity->file->text);
    struct raw_wait *row = track_append(track, RAW_WAIT, sizeof *row + length + 1, identity->depth);

    if (!row)
        return NULL;
    row->number = ++thread->waits.row_count;
    row->kind = (uint8_t)call->kind;
    row->is_unwalked = identity->is_unwalked;
    row->lock = lock;
    memcpy(row->holder, holder, sizeof holder);
    memcpy(row->call, call->name, strnlen(call->name, sizeof row->call - 1));
    memcpy(row->file, identity->file->text, length);
    lane_commit(&track->lane);
    return row;
}

/* A worker's stacks hang under its team's. */
static inline uint64_t key_of(const struct thread *thread, const struct identity *identity)
{
    uint64_t key = key_with(identity->place, identity->lock + (uintptr_t)identity->file);

    return key_with(key + membership_team(&thread->openmp), identity->call->holder);
}

static inline struct raw_wait *row_with(const struct thread_waits *waits, uint64_t key)
{
    return ((struct row_slot *)entry_for(&waits->rows, sizeof(struct row_slot), key))->row;
}

static bool has_too_many_rows(const struct thread *thread)
{
    const struct thread_waits *waits = &thread->waits;
    uint64_t age_ns = time_between(thread->account->start_ns, waits->read_ns);

    return waits->row_count >= MOST_NAMED_ROWS ||
           waits->row_count >= FIRST_NAMED_ROWS + age_ns / NS_PER_NAMED_ROW;
}

/* NULL if there is no room, or the row would take a walk that `detail` does not allow. */
static __attribute__((noinline)) struct raw_wait *
add_row(struct thread *thread, struct identity identity, enum row_detail detail)
{
    struct thread_waits *waits = &thread->waits;

    if ((identity.lock || identity.file->text[0]) && has_too_many_rows(thread)) {
        identity.lock = 0;
        identity.file = &name_of_others;
        struct raw_wait *shared = row_with(waits, key_of(thread, &identity));
        if (shared)
            return shared;
    }
    if (identity.is_unwalked) {
        thread->call_track.frames[0] = unwind_frame_at(identity.call->frame->return_address - 1);
        identity.depth = 1;
    } else if (!identity.depth) {
        if (detail != ROW_BY_STACK_AT_ANY_COST && !known_stacks_can_walk(thread))
            return NULL;
        known_stack_walk(thread, identity.call->frame, &identity.depth);
    }
    struct raw_wait *row = write_row(thread, &identity);
    struct row_slot *slot =
        row ? add_entry(&waits->rows, sizeof *slot, waits->first_rows, key_of(thread, &identity))
            : NULL;
    if (slot)
        slot->row = row;
    return row;
}

static inline struct raw_wait *row_for(struct thread *thread, const struct identity *identity,
                                       enum row_detail detail)
{
    struct raw_wait *row = row_with(&thread->waits, key_of(thread, identity));

    return row ? row : add_row(thread, *identity, detail);
}

struct raw_wait *rows_find(struct thread *thread, const struct wait_site *site,
                           const struct wait_call *call, const struct file_name *file,
                           enum row_detail detail, struct stack_token *stack)
{
    struct identity identity = {call, file, wait_kind_is_io(call->kind) ? 0 : call->object,
                                0,    0,    false};

    if (detail != ROW_BY_SITE) {
        *stack = known_stack_find(thread, call->frame);
        if (!stack->key && (detail == ROW_BY_STACK_AT_ANY_COST || known_stacks_can_walk(thread)))
            *stack = known_stack_walk(thread, call->frame, &identity.depth);
        identity.place = stack->key + site->key;
        struct raw_wait *row = stack->key ? row_for(thread, &identity, detail) : NULL;
        if (row)
            return row;
    }
    *stack = (struct stack_token){0};
    identity.place = site->key;
    identity.is_unwalked = true;
    return row_for(thread, &identity, detail);
}
