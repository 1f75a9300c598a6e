#include "mpi/wrappers/ledger.h"

#include "common/base/hash.h"
#include "mpi/wrappers/entry.h"
#include "mpi/wrappers/library.h"
#include "mpi/wrappers/peers.h"
#include "runtime/core/once.h"
#include "runtime/regions/regions.h"

#include <pthread.h>
#include <string.h>

struct ledger {
    int pid; /* of the image whose records these are; 0 without a recording */
    struct table sites, traffic, peers;
    void *scratch;
    size_t scratch_size;
};

static _Thread_local struct ledger ledger = {
    .sites.value_size = sizeof(struct known_site),
    .traffic.value_size = sizeof(struct raw_mpi_traffic *),
    .peers.value_size = sizeof(struct known_peer),
};
static pthread_key_t exit_key;
static bool has_exit_key;

static void free_scratch(void)
{
    if (ledger.scratch)
        SYSCALL(munmap, ledger.scratch, ledger.scratch_size);
    ledger.scratch = NULL;
    ledger.scratch_size = 0;
}

static void clear(void *unused)
{
    (void)unused;
    table_clear(&ledger.sites);
    table_clear(&ledger.traffic);
    table_clear(&ledger.peers);
    free_scratch();
}

static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, clear) == 0;
}

void *ledger_append(struct thread *thread, enum raw_type type, const void *record, size_t size)
{
    const size_t head = sizeof(struct raw_record);

    if (!thread || !track_enter(&thread->call_track))
        return NULL;
    char *copy = track_append(&thread->call_track, type, size, 0);
    if (copy) {
        memcpy(copy + head, (const char *)record + head, size - head);
        lane_commit(&thread->call_track.lane);
    }
    track_leave(&thread->call_track);
    return copy;
}

static struct raw_mpi_site *record_site(struct thread *thread, enum mpi_function function,
                                        struct raw_mpi_site site)
{
    const char *name = wrappers[function].name;

    region_seconds_per_tick(); /* gives the stream the clock's rate */
    track_define_object(site.place);
    for (size_t i = 0; i < RAW_MPI_CALLERS && site.callers[i]; i++)
        track_define_object(site.callers[i]);
    memcpy(site.name, name, strnlen(name, sizeof site.name - 1));
    return ledger_append(thread, RAW_MPI_SITE, &site, sizeof site);
}

__attribute__((noinline)) static struct known_site
add_site(struct thread *thread, enum mpi_function function, uintptr_t return_address)
{
    static struct once once;
    struct known_site site = {.is_internal = library_holds(return_address)};
    struct known_site *kept =
        table_put(&ledger.sites, (struct table_key){return_address, function});

    run_once(&once, make_exit_key);
    if (has_exit_key)
        pthread_setspecific(exit_key, &ledger);
    if (thread && !site.is_internal)
        site.record = record_site(
            thread, function, (struct raw_mpi_site){.place = unwind_frame_at(return_address - 1)});
    if (kept)
        *kept = site;
    return site;
}

struct known_site ledger_site(struct thread *thread, enum mpi_function function,
                              uintptr_t return_address)
{
    int pid = thread ? recording.image->pid : 0;

    if (ledger.pid != pid) {
        clear(NULL);
        ledger.pid = pid;
    }
    const struct known_site *site =
        table_find(&ledger.sites, (struct table_key){return_address, function});
    return site ? *site : add_site(thread, function, return_address);
}

/* Returns the depth of the whole stack, which is what the walk cost. */
static size_t find_callers(struct thread *thread, struct raw_mpi_site *site)
{
    const raw_frame *frames = thread->call_track.frames;
    size_t at = 0;

    if (!track_enter(&thread->call_track))
        return 0;
    size_t depth = unwind_caller(thread->stack, thread->call_track.frames);
    while (at < depth && frames[at] != site->place)
        at++;
    for (size_t i = 0; i < RAW_MPI_CALLERS && ++at < depth; i++)
        site->callers[i] = frames[at];
    track_leave(&thread->call_track);
    return depth;
}

struct raw_mpi_site *ledger_site_by_callers(struct thread *thread, enum mpi_function function,
                                            uintptr_t return_address)
{
    /* A site's walks take about a hundredth of the time, after a first few thousand. */
    enum { TICKS_PER_FRAME = 1 << 13, TICKS_IN_HAND = 1 << 28, MOST_SITES = 1 << 14 };
    struct known_site *own =
        table_find(&ledger.sites, (struct table_key){return_address, function});
    struct raw_mpi_site *record = own ? own->record : NULL;
    uint64_t now = region_ticks(), key = function;

    if (!record || own->walked_until > now + TICKS_IN_HAND)
        return record;
    struct raw_mpi_site site = {.place = record->place};
    size_t depth = find_callers(thread, &site);

    own->walked_until =
        (own->walked_until > now ? own->walked_until : now) + depth * TICKS_PER_FRAME;
    for (size_t i = 0; i < RAW_MPI_CALLERS; i++)
        key = hash_number(key ^ site.callers[i]);
    struct table_key place = {return_address, key | 1ULL << 63};
    struct known_site *kept = table_find(&ledger.sites, place);

    if (!kept && ledger.sites.count < MOST_SITES && (kept = table_put(&ledger.sites, place)))
        kept->record = record_site(thread, function, site);
    return kept && kept->record ? kept->record : record;
}

void ledger_add_traffic(struct thread *thread, int peer, bool is_fetched, uint64_t bytes)
{
    if (!thread || peer < 0)
        return;
    struct table_key key = {(uint64_t)peer + 1, is_fetched};
    struct raw_mpi_traffic **kept = table_find(&ledger.traffic, key);
    struct raw_mpi_traffic *record = kept ? *kept : NULL;

    if (!kept) {
        struct raw_mpi_traffic fresh = {.peer = (uint32_t)peer, .is_fetched = is_fetched};
        record = ledger_append(thread, RAW_MPI_TRAFFIC, &fresh, sizeof fresh);
        kept = table_put(&ledger.traffic, key);
        if (kept)
            *kept = record;
    }
    if (record) {
        record->messages++;
        record->bytes += bytes;
    }
}

struct table *ledger_peers(void)
{
    return &ledger.peers;
}

void *ledger_scratch(size_t size)
{
    if (size > ledger.scratch_size) {
        free_scratch();
        ledger.scratch = map_pages(2 * size);
        ledger.scratch_size = ledger.scratch ? 2 * size : 0;
    }
    return ledger.scratch;
}
