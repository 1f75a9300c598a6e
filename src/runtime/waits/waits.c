/* A call that is expected to block has its stack walked first, so that it is known even if the
 * call never returns. I/O and polls are mostly short: they are totalled by call site, and walked
 * only if they are early or rare, have blocked lately or turn out to be long. */
#include "runtime/waits/waits.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/ticks.h"
#include "runtime/core/ticks_x86_64.h"
#include "runtime/trace/writer.h"
#include "runtime/waits/repeats.h"
#include "runtime/waits/rows.h"
#include "runtime/waits/schedule.h"
#include "runtime/waits/thread.h"

enum {
    SHORTEST_SLEEP_NS = 2000, /* a walked call this long may have slept */
    LONG_CALL_NS = 20000,
    STALE_MARK_NS = 100000,
    WALK_SPACING_NS = 1000000,
    SUSPECT_CALLS = 16,
    /* The CPU's counter takes a while to calibrate, which pays only after this many reads. */
    READS_BEFORE_COUNTER = 2000,
    /* A thread with less sleep cannot have waited long for a CPU on waking. */
    SLEEP_WORTH_SCHEDSTAT_NS = 200000,
};

static inline uint64_t read_clock(struct thread_waits *waits)
{
    if (waits->mark.ticks)
        return waits->mark.ns +
               (uint64_t)(int64_t)((double)(int64_t)(counter_read() - waits->mark.ticks) *
                                   waits->ns_per_tick);
    waits->clock_reads++;
    return clock_now();
}

static void choose_clock(struct thread_waits *waits)
{
    if (waits->clock_reads < READS_BEFORE_COUNTER)
        return;
    waits->clock_reads = 0;
    if (region_clock_is_tsc())
        waits->ns_per_tick = region_seconds_per_tick() * 1e9;
}

/* A child of vfork or of a bare clone sees its parent's state, but has other clocks and files. */
static bool is_own(const struct thread *thread)
{
    return SYSCALL(gettid) == thread->tid;
}

static inline struct thread *enter(void)
{
    struct thread *thread = recorded_thread();

    return thread && thread->waits.is_on && track_enter(&thread->call_track) ? thread : NULL;
}

static void trace(struct thread *thread, const struct open_wait *open, uint64_t wall_ns)
{
    struct track *track = &thread->call_track;

    if (!trace_has_room(sizeof(struct raw_wait_event))) {
        stream_drop(track->lane.stream, RAW_DROP_TRACE, 1);
        return;
    }
    struct raw_wait_event *event = track_append(track, RAW_WAIT_EVENT, sizeof *event, 0);
    if (!event)
        return;
    event->wait = open->row->number;
    event->start_ns = open->since_ns;
    event->wall_ns = wall_ns;
    lane_commit(&track->lane);
}

/* Gives the call's row its time up to now, and the sleep in that time; true if there was any. */
static bool charge(struct thread *thread, struct open_wait *open)
{
    struct thread_waits *waits = &thread->waits;
    uint64_t now_ns = schedule_mark(thread), wall_ns = time_between(open->since_ns, now_ns);
    uint64_t asleep_ns = time_between(open->before.ns, waits->unclaimed.ns);
    uint64_t sleeps = time_between(open->before.count, waits->unclaimed.count);

    asleep_ns = asleep_ns < wall_ns ? asleep_ns : wall_ns;
    open->row->wall_ns += wall_ns;
    open->row->asleep_ns += asleep_ns;
    open->row->sleeps += sleeps;
    waits->unclaimed.ns -= asleep_ns;
    waits->unclaimed.count -= sleeps;
    if (recording.run->traces && (sleeps || wall_ns >= LONG_CALL_NS))
        trace(thread, open, wall_ns);
    open->since_ns = now_ns;
    open->before = waits->unclaimed;
    return sleeps > 0;
}

/* Ends the open call for now. If it does return later, it gets the rest of its time then. */
static void cut(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;

    waits->cut = waits->open;
    waits->open.row = NULL;
    if (!waits->cut.row)
        return;
    waits->cut.row->open_ns = 0;
    waits->cut.row->calls++;
    charge(thread, &waits->cut);
}

static inline void open_call(struct thread_waits *waits, struct wait_call *call,
                             struct raw_wait *row, uint64_t site_key, uint64_t now_ns,
                             bool is_cheap)
{
    waits->open = (struct open_wait){row,    site_key,         (uintptr_t)call, now_ns,
                                     now_ns, waits->unclaimed, is_cheap};
    call->start_ns = row->open_ns = now_ns;
}

static inline bool is_mostly_short(enum wait_kind kind)
{
    return wait_kind_is_io(kind) || kind == WAIT_POLL;
}

static inline bool is_current(const struct wait_slot *site, const struct wait_call *call)
{
    return site->key && site->generation == generation_of(call->object);
}

static __attribute__((noinline)) void begin_slowly(struct thread *thread, struct wait_call *call)
{
    struct thread_waits *waits = &thread->waits;
    struct raw_wait *row = NULL, *walked = NULL;
    uint64_t site_key = 0, now_ns = read_clock(waits);
    bool walks = true, learns = false;

    if (!is_own(thread))
        return;
    if (waits->open.row)
        cut(thread);
    choose_clock(waits);
    if (is_mostly_short(call->kind)) {
        const struct wait_slot *site = rows_find(waits, site_key = site_key_of(call));
        if (!is_current(site, call) && !(site = rows_for_site(thread, call)))
            return;
        row = site->row;
        walks = site->suspicion || now_ns > waits->walk_ns + WALK_SPACING_NS;
        struct raw_wait *repeated = site->is_in_run_time ? repeats_find(waits, site, call) : NULL;
        learns = site->is_in_run_time && !repeated && (walks || repeats_can_afford(waits));
        row = repeated ? repeated : row;
    }
    if (walks || learns) {
        walked = rows_for_stack(thread, call, row ? row->file : "");
        waits->walk_ns = now_ns;
    }
    if (walked && learns)
        repeats_learn(thread, call, walked);
    if (walked || row)
        open_call(waits, call, walked ? walked : row, site_key,
                  now_ns > waits->mark.ns + STALE_MARK_NS ? schedule_mark(thread)
                                                          : read_clock(waits),
                  !walked);
}

static inline bool begin_quickly(struct thread_waits *waits, struct wait_call *call)
{
    if (!is_mostly_short(call->kind) || waits->open.row)
        return false;
    uint64_t site_key = site_key_of(call);
    const struct wait_slot *site = rows_find(waits, site_key);
    if (!is_current(site, call) || site->suspicion)
        return false;
    struct raw_wait *row = site->is_in_run_time ? repeats_find(waits, site, call) : site->row;
    if (!row && (repeats_can_afford(waits) || !(row = site->row)))
        return false;
    uint64_t now_ns = read_clock(waits);
    if (now_ns > waits->mark.ns + STALE_MARK_NS || now_ns > waits->walk_ns + WALK_SPACING_NS)
        return false;
    open_call(waits, call, row, site_key, now_ns, true);
    return true;
}

void wait_begin(struct wait_call *call)
{
    struct thread *thread = enter();

    call->start_ns = 0;
    if (!thread)
        return;
    if (!begin_quickly(&thread->waits, call))
        begin_slowly(thread, call);
    track_leave(&thread->call_track);
}

/* Moves the call to a better row, now that its file or its length is known. */
static void choose_row(struct thread *thread, const struct wait_call *call, struct open_wait *open,
                       bool is_long)
{
    bool walks = is_long && open->row->is_unwalked;

    if (call->kind == WAIT_OPEN && call->object != WAIT_NO_FILE) {
        const struct wait_slot *site = rows_for_site(thread, call);
        walks = is_long || !open->row->is_unwalked;
        open->row = site ? site->row : open->row;
    }
    struct raw_wait *walked = walks ? rows_for_stack(thread, call, open->row->file) : NULL;
    open->row = walked ? walked : open->row;
}

static __attribute__((noinline)) void end_slowly(struct thread *thread,
                                                 const struct wait_call *call,
                                                 struct open_wait *open, uint64_t wall_ns)
{
    bool has_slept = false;

    if (is_own(thread)) {
        choose_row(thread, call, open, wall_ns >= LONG_CALL_NS);
        if (wall_ns >= (open->row->is_unwalked ? LONG_CALL_NS : SHORTEST_SLEEP_NS))
            has_slept = charge(thread, open);
        else
            open->row->wall_ns += wall_ns;
    }
    struct wait_slot *site = open->site_key ? rows_find(&thread->waits, open->site_key) : NULL;
    if (!site || !site->key)
        return;
    site->suspicion -= site->suspicion > 0;
    if (has_slept && site->suspicion < SUSPECT_CALLS)
        site->suspicion = SUSPECT_CALLS;
}

static inline void end_open_call(struct thread *thread, const struct wait_call *call,
                                 struct raw_wait *row, uint64_t bytes)
{
    struct open_wait *open = &thread->waits.open;
    uint64_t wall_ns = time_between(call->start_ns, read_clock(&thread->waits));

    row->open_ns = 0;
    if (bytes == WAIT_NO_CALL && wall_ns < LONG_CALL_NS) {
        open->row = NULL;
        return;
    }
    if (open->is_cheap && wall_ns < LONG_CALL_NS && call->kind != WAIT_OPEN) {
        row->wall_ns += wall_ns;
    } else {
        struct open_wait ended = *open;
        ended.row = row;
        end_slowly(thread, call, &ended, wall_ns);
        row = ended.row;
    }
    open->row = NULL;
    row->calls++;
    row->bytes += bytes == WAIT_NO_CALL ? 0 : bytes;
}

void wait_end(const struct wait_call *call, uint64_t bytes)
{
    struct thread *thread = call->start_ns ? enter() : NULL;

    if (!thread)
        return;
    struct thread_waits *waits = &thread->waits;
    struct raw_wait *row = waits->open.row;
    if (row && waits->open.start_ns == call->start_ns) {
        end_open_call(thread, call, row, bytes);
    } else if (waits->cut.row && waits->cut.start_ns == call->start_ns && is_own(thread)) {
        charge(thread, &waits->cut);
        waits->cut.row->bytes += bytes == WAIT_NO_CALL ? 0 : bytes;
        waits->cut.row = NULL;
    }
    track_leave(&thread->call_track);
}

void wait_note_death(int pid)
{
    if (!is_recording())
        return;
    struct raw_run *run = recording.run;
    run->deaths[atomic_fetch_add(&run->death_count, 1) % RAW_DEATHS] =
        (struct raw_death){pid, clock_now()};
}

/* Under `sonde count` times mean little, so no waits are kept. */
void waits_start(struct thread *thread)
{
    if (recording.run->counts_exactly)
        return;
    rows_start(&thread->waits);
    schedule_start(thread);
    atomic_signal_fence(memory_order_seq_cst);
    thread->waits.is_on = true;
}

void waits_tick(struct thread *thread, uintptr_t position)
{
    const struct open_wait *open = &thread->waits.open;

    if (!thread->waits.is_on || !track_enter(&thread->call_track))
        return;
    bool has_jumped_out = open->row && thread->stack.low < open->position &&
                          open->position < position && position < thread->stack.high;
    if (has_jumped_out)
        cut(thread);
    else
        schedule_mark(thread);
    track_leave(&thread->call_track);
}

void waits_settle(struct thread *thread)
{
    struct raw_thread *account = thread->account;

    if (!thread->waits.is_on || !track_enter(&thread->call_track)) {
        thread_update_account(thread, clock_now());
        return;
    }
    uint64_t life_ns = time_between(account->start_ns, schedule_mark(thread));
    if (account->sleeps && !thread->is_bare &&
        life_ns > account->cpu_ns + account->preempted_ns + SLEEP_WORTH_SCHEDSTAT_NS)
        schedule_read_queued(account, thread->waits.queued_base_ns);
    track_leave(&thread->call_track);
}

void waits_finish(struct thread *thread)
{
    if (thread->waits.open.row && track_enter(&thread->call_track)) {
        cut(thread);
        track_leave(&thread->call_track);
    }
    waits_settle(thread);
    thread->waits.is_on = false;
    atomic_signal_fence(memory_order_seq_cst);
    rows_free(&thread->waits);
    repeats_free(&thread->waits);
}
