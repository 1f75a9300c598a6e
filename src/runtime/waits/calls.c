/* Every call is counted, in a row that is found before it begins, so a call that never returns has
 * its stack. How closely it is timed depends on how often its site is called:
 *
 * - A rare call lies between two marks, which measure its own sleep.
 * - A frequent one is timed, and gets a share of the sleep that the next mark finds. A random few
 *   are marked, and tell what share is likely.
 * - Of a hot site's calls only a sample is timed, as runtime/core/hot_calls.h describes. */
#include "runtime/waits/calls.h"

#include "runtime/core/clock.h"
#include "runtime/core/hot_calls.h"
#include "runtime/core/known_stacks.h"
#include "runtime/trace/writer.h"
#include "runtime/waits/descriptors.h"
#include "runtime/waits/entry.h"
#include "runtime/waits/lending.h"
#include "runtime/waits/rows.h"
#include "runtime/waits/schedule.h"

enum {
    SHORTEST_SLEEP_NS = 2000,
    WALKED_CALL_NS = 20000, /* a call this long gets its stack afterwards, if it has none */
    STACKS_AFTER_LONG_CALL = 16,
    LONG_CALL_NS = 1000000, /* this long, it is worth a mark if it was not expected to sleep */
    VERY_LONG_CALL_NS = 25000000,
    STALE_MARK_NS = 100000,
    /* A site is hot if it is called this often in the thread's CPU time, and briefly. */
    HOT_SPACING_NS = 50000,
    HOT_CALL_NS = 20000,
    /* A thread that stops to read the clock loses a contended lock to the others, so a sample of
     * such waits would be biased. */
    HOT_LOCK_NS = 100,
    FIRST_WEIGHT = 8,
    FEW_SPANS = 8,
    CALLS_PER_REVIEW = 128, /* that are timed */
    CALLS_PER_MARKED = 16,  /* of those, while there is credit */
};

static inline uint64_t read_clock(struct thread_waits *waits)
{
    waits->stamp = tick_stamp();
    waits->read_ns = clock_now();
    if (waits->quick) {
        waits->quick->read_ns = waits->read_ns;
        waits->quick->stamp = waits->stamp;
    }
    return waits->read_ns;
}

static void trace(struct thread *thread, const struct raw_wait *row, uint64_t start_ns,
                  uint64_t wall_ns)
{
    struct track *track = &thread->call_track;

    if (!trace_has_room(sizeof(struct raw_wait_event))) {
        stream_drop(track->lane.stream, RAW_DROP_TRACE, 1);
        return;
    }
    struct raw_wait_event *event = track_append(track, RAW_WAIT_EVENT, sizeof *event, 0);
    if (!event)
        return;
    event->wait = row->number;
    event->start_ns = start_ns;
    event->wall_ns = wall_ns;
    lane_commit(&track->lane);
}

/* Marks now. Gives the row the sleep since `before`, up to `wall_ns`, and returns that. */
static uint64_t claim_sleep(struct thread *thread, struct raw_wait *row, struct sleep before,
                            uint64_t start_ns, uint64_t wall_ns)
{
    struct sleep *unclaimed = &thread->waits.unclaimed;

    schedule_mark_after_call(thread);
    uint64_t asleep_ns = time_between(before.ns, unclaimed->ns);
    uint64_t sleeps = time_between(before.count, unclaimed->count);

    asleep_ns = asleep_ns < wall_ns ? asleep_ns : wall_ns;
    row->asleep_ns += asleep_ns;
    row->sleeps += sleeps;
    unclaimed->ns -= asleep_ns;
    unclaimed->count -= sleeps;
    if (recording.run->traces && (sleeps || wall_ns >= WALKED_CALL_NS))
        trace(thread, row, start_ns, wall_ns);
    return asleep_ns;
}

/* Gives the call that was cut its time since then. */
static void charge_cut(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;
    uint64_t wall_ns = time_between(waits->cut_ns, read_clock(waits));

    waits->cut.row->wall_ns += wall_ns;
    claim_sleep(thread, waits->cut.row, waits->cut.before, waits->cut_ns, wall_ns);
    waits->cut_ns += wall_ns;
    waits->cut.before = waits->unclaimed;
}

void calls_cut(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;

    waits->cut = waits->open;
    waits->cut_ns = waits->cut.watch == WATCH_COUNTED ? waits->read_ns : waits->cut.start_ns;
    if (waits->cut.watch != WATCH_MARKED)
        waits->cut.before = waits->unclaimed;
    waits->resumed_key = 0;
    waits->open.row = NULL;
    waits->cut.row->open_ns = 0;
    waits->cut.row->calls++;
    charge_cut(thread);
    waits->is_call_apart = false;
}

void calls_take_over(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;

    if (!lending_has_open_call(waits))
        return;
    if (waits->open.row)
        calls_cut(thread);
    lending_take_over(waits);
}

static inline bool is_that_call(const struct open_wait *open, const struct wait_call *call)
{
    return open->row && open->position == (uintptr_t)call;
}

static inline const struct file_name *file_of(struct thread *thread, const struct wait_call *call)
{
    return wait_kind_is_io(call->kind) && call->object != WAIT_NO_FILE
               ? descriptor_name(thread, call->object)
               : &name_of_nothing;
}

/* For a call that a signal handler made while the thread's state was in use. */
static void keep_missed(struct thread_waits *waits, const struct wait_call *call, uint64_t bytes,
                        const struct file_name *file)
{
    uint8_t at = waits->missed_count++;

    if (at < MOST_MISSED_CALLS)
        waits->missed[at] = (struct missed_call){
            call->name, call->frame->return_address, call->object, bytes, call->kind, file};
    else
        waits->missed_count--;
}

void calls_count_missed(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;

    for (uint8_t count; (count = waits->missed_count);) {
        struct missed_call missed = waits->missed[count - 1];
        struct linked_frame frame = {NULL, missed.site};
        struct wait_call call = {missed.name, missed.kind, &frame, missed.object, 0, 0};

        if (!atomic_compare_exchange_strong(&waits->missed_count, &count, count - 1))
            continue;
        struct wait_site *site = rows_site(thread, &call);
        const struct file_name *file = missed.file ? missed.file : file_of(thread, &call);
        struct raw_wait *row =
            site ? rows_find(thread, site, &call, file, ROW_BY_SITE, &(struct stack_token){0})
                 : NULL;
        if (row) {
            row->calls++;
            row->bytes += missed.bytes;
        }
    }
}

static uint64_t hot_call_ns(const struct wait_site *site)
{
    return site->is_for_lock ? HOT_LOCK_NS : HOT_CALL_NS;
}

/* As high as leaves most spans short: the time of the others is known only to a tick. */
static uint8_t next_weight(const struct wait_site *site)
{
    if (!site->weight)
        return FIRST_WEIGHT;
    if (site->long_spans > FEW_SPANS)
        return site->weight > 2 ? site->weight / 2 : 2;
    return site->middling_spans > FEW_SPANS || site->weight == MOST_HOT_WEIGHT ? site->weight
                                                                               : 2 * site->weight;
}

static void review(struct thread *thread, struct wait_site *site)
{
    uint64_t cpu_ns = thread->waits.mark.cpu_ns, calls = site->review_calls;
    bool is_hot = time_between(site->review_cpu_ns, cpu_ns) < calls * HOT_SPACING_NS &&
                  site->review_wall_ns < calls * hot_call_ns(site) && !recording.run->traces &&
                  tick_stamp_works();

    site->weight = is_hot ? next_weight(site) : 0;
    site->skips = is_hot ? hot_skips(&thread->waits.random, site->weight) : 0;
    site->long_spans = site->middling_spans = 0;
    site->review_cpu_ns = cpu_ns;
    site->review_wall_ns = site->review_calls = 0;
    site->calls_to_review = CALLS_PER_REVIEW;
}

/* For a call that is timed. The choice rests on chance and on earlier calls, and so cannot favour
 * long or short ones. */
static enum wait_watch choose_watch(struct thread *thread, struct wait_site *site, bool has_ticked)
{
    struct thread_waits *waits = &thread->waits;

    if (recording.run->traces && (site->stacks_left || site->marked_asleep_ns > 1))
        return WATCH_MARKED;
    if (schedule_can_mark(thread) && (site->stacks_left > STACKS_AFTER_LONG_CALL ||
                                      random_below(&waits->random, CALLS_PER_MARKED) == 0))
        return WATCH_MARKED;
    if (!site->weight || has_ticked)
        return WATCH_TIMED;
    site->skips = hot_skips(&waits->random, site->weight);
    waits->open.weight = site->weight;
    site->review_calls += site->skips;
    return WATCH_CHOSEN;
}

/* `is_fresh` if next to nothing has been done since the clock was read. */
static void start_timing(struct thread *thread, bool is_fresh)
{
    struct thread_waits *waits = &thread->waits;
    struct open_wait *open = &waits->open;
    struct wait_site *site = open->site;

    site->review_calls++;
    if (--site->calls_to_review == 0) {
        review(thread, site);
        is_fresh = false;
    }
    if (open->watch == WATCH_CHOSEN) {
        /* The time of reading the clock would count many times over, so it is measured. */
        uint64_t before_ns = clock_now();
        open->clock_ns = read_clock(waits) - before_ns;
        is_fresh = true;
    } else if (open->watch == WATCH_MARKED) {
        if (waits->quick || site->weight || waits->sleepers ||
            waits->read_ns > waits->mark.ns + STALE_MARK_NS || schedule_is_behind(thread)) {
            schedule_mark_before_call(thread);
            is_fresh = false;
        }
        open->before = waits->unclaimed;
        waits->is_call_apart = true;
    }
    site->timed_ns = open->start_ns = is_fresh ? waits->read_ns : read_clock(waits);
}

static inline enum row_detail detail_of(const struct wait_site *site, const struct file_name *file)
{
    return site->stacks_left || site->wants_stacks || file->can_stall ? ROW_BY_STACK : ROW_BY_SITE;
}

/* Gives the site the row for this call; true if it had that already. */
static inline bool find_row(struct thread *thread, struct wait_site *site,
                            const struct wait_call *call, bool is_rare)
{
    if (!is_rare && site->subject && site->subject == wait_subject(call) &&
        (!site->stack.key || known_stack_is(&site->stack, call->frame)))
        return true;
    const struct file_name *file = file_of(thread, call);
    bool may_wait_for_stack =
        thread->waits.is_thrifty &&
        (wait_kind_is_io(call->kind) || call->kind == WAIT_POLL || call->kind == WAIT_CHILD);
    enum row_detail detail =
        is_rare && !may_wait_for_stack ? ROW_BY_STACK_AT_ANY_COST : detail_of(site, file);

    site->row = rows_find(thread, site, call, file, detail, &site->stack);
    site->stacks_left -= site->stacks_left > 0;
    site->opened.key = 0;
    /* The next call may repeat this one only if it would get the same row. */
    bool is_lasting =
        site->row && !site->stacks_left &&
        site->row->is_unwalked == (detail_of(site, file) == ROW_BY_SITE) &&
        (site->row->is_unwalked || !thread->openmp.as_worker || call->kind == WAIT_OPENMP);
    site->subject = !is_lasting ? 0 : wait_has_file(call) ? (uintptr_t)file : wait_subject(call);
    return false;
}

/* Whether the caller runs inside a call from that site, and has not jumped out of it. */
static bool is_inside(struct thread *thread, const struct wait_call *call,
                      const struct wait_site *site)
{
    raw_frame wanted = unwind_frame_at(site->return_address - 1);
    size_t depth = 0;

    if (known_stacks_can_walk(thread))
        known_stack_walk(thread, call->frame, &depth);
    while (depth > 1 && thread->call_track.frames[depth - 1] != wanted)
        depth--;
    return depth > 1;
}

static __attribute__((noinline)) bool clear_the_way(struct thread *thread,
                                                    const struct wait_call *call)
{
    struct thread_waits *waits = &thread->waits;

    if (!is_own(thread))
        return false;
    if (waits->open.row) {
        calls_cut(thread);
        waits->resumed_key = is_inside(thread, call, waits->cut.site) ? waits->cut.site->key : 0;
    }
    calls_count_missed(thread);
    return true;
}

/* Opens the call again that a signal handler's has interrupted, since it may never return. */
static __attribute__((noinline)) void resume(struct thread_waits *waits)
{
    waits->open = waits->cut;
    waits->open.site = rows_site_with(waits, waits->resumed_key);
    waits->open.watch = WATCH_MARKED;
    waits->open.before = waits->unclaimed;
    waits->open.row->open_ns = waits->open.start_ns = read_clock(waits);
    waits->open.row->calls--;
    waits->cut.row = NULL;
    waits->resumed_key = 0;
}

static inline void begin(struct thread *thread, struct wait_call *call)
{
    struct thread_waits *waits = &thread->waits;
    struct open_wait *open = &waits->open;

    calls_take_over(thread);
    if ((open->row || waits->missed_count) && !clear_the_way(thread, call))
        return;
    struct wait_site *site = rows_site(thread, call);
    if (!site)
        return;
    lending_take_back(waits, site);
    bool has_ticked = tick_stamp() != waits->stamp, is_counted = site->skips && !has_ticked;

    open->span_ns = waits->read_ns;
    bool is_rare = !is_counted && read_clock(waits) - site->timed_ns > recording.tick_ns;
    bool is_fresh = find_row(thread, site, call, is_rare);

    if (!site->row)
        return;
    open->site = site;
    open->position = (uintptr_t)call;
    open->watch = is_counted ? WATCH_COUNTED
                  : is_rare  ? WATCH_MARKED
                             : choose_watch(thread, site, has_ticked);
    if (is_counted)
        site->skips--;
    else
        start_timing(thread, is_fresh);
    site->row->open_ns = waits->read_ns;
    open->row = site->row;
    call->state = WAIT_IS_BEGUN;
}

void wait_begin(struct wait_call *call)
{
    struct thread *thread = waiting_thread();

    call->state = WAIT_IS_UNSEEN;
    if (!thread)
        return;
    if (!track_enter(&thread->call_track)) {
        call->state = WAIT_IS_MISSED;
        return;
    }
    begin(thread, call);
    track_leave(&thread->call_track);
}

/* The part of a call's time that the site's marked calls have slept; a half, before there are any.
 */
static float likely_share(const struct wait_site *site)
{
    return (site->marked_asleep_ns + SHORTEST_SLEEP_NS / 2.0F) /
           (site->marked_wall_ns + SHORTEST_SLEEP_NS);
}

static void enter_sleep(struct thread *thread, struct raw_wait *row, uint64_t wall_ns,
                        uint32_t weight)
{
    const float kept = 0.95F;
    struct thread_waits *waits = &thread->waits;
    const struct open_wait *open = &waits->open;
    struct wait_site *site = open->site;
    bool is_marked = open->watch == WATCH_MARKED;

    if (is_marked || wall_ns >= (recording.run->traces       ? WALKED_CALL_NS
                                 : likely_share(site) < 0.5F ? LONG_CALL_NS
                                                             : VERY_LONG_CALL_NS)) {
        if (!is_own(thread))
            return;
        uint64_t asleep_ns = claim_sleep(thread, row, is_marked ? open->before : waits->unclaimed,
                                         waits->read_ns - wall_ns, wall_ns);
        if (is_marked || recording.run->traces) {
            site->marked_wall_ns = kept * site->marked_wall_ns + (float)wall_ns;
            site->marked_asleep_ns = kept * site->marked_asleep_ns + (float)asleep_ns + 0.01F;
        }
        return;
    }
    schedule_add_sleeper(thread, row, wall_ns * weight, weight, likely_share(site));
    if (waits->read_ns > waits->shared_ns + recording.tick_ns && is_own(thread))
        schedule_mark(thread);
}

/* Enters the time of a call that was timed, or into which a tick fell. Gives its final row. */
static __attribute__((noinline)) struct raw_wait *enter_time(struct thread *thread,
                                                             const struct wait_call *call,
                                                             const struct file_name *file,
                                                             struct raw_wait *row)
{
    struct thread_waits *waits = &thread->waits;
    const struct open_wait *open = &waits->open;
    struct wait_site *site = open->site;
    uint64_t start_ns = open->watch == WATCH_COUNTED ? waits->read_ns : open->start_ns;
    uint64_t wall_ns = time_between(start_ns, read_clock(waits));
    uint32_t weight = 1;

    if (open->watch == WATCH_COUNTED) {
        wall_ns = hot_time_of_ticked(wall_ns, HOT_SHORT_SPAN_NS, recording.tick_ns);
    } else if (open->watch == WATCH_CHOSEN) {
        wall_ns = time_between(open->clock_ns, wall_ns);
        weight = waits->read_ns - open->span_ns <= HOT_SHORT_SPAN_NS ? open->weight : 1;
        site->long_spans += weight == 1;
        site->middling_spans += waits->read_ns - open->span_ns > HOT_SHORT_SPAN_NS * 2 / 5;
    }
    /* A site whose calls have become long is timed in full at once. */
    site->review_wall_ns += wall_ns * weight;
    if (site->weight &&
        site->review_wall_ns > (site->review_calls + CALLS_PER_REVIEW) * hot_call_ns(site))
        review(thread, site);
    if (wall_ns >= WALKED_CALL_NS && weight == 1 && row->is_unwalked) {
        struct raw_wait *walked =
            rows_find(thread, site, call, file ? file : file_of(thread, call),
                      wall_ns >= (waits->is_thrifty ? VERY_LONG_CALL_NS : recording.tick_ns)
                          ? ROW_BY_STACK_AT_ANY_COST
                          : ROW_BY_STACK,
                      &(struct stack_token){0});
        row = walked ? walked : row;
        site->stacks_left = STACKS_AFTER_LONG_CALL;
        site->subject = 0;
    }
    row->wall_ns += wall_ns * weight;
    if (wall_ns >= SHORTEST_SLEEP_NS)
        enter_sleep(thread, row, wall_ns, weight);
    return row;
}

/* `file` is the one that the call has opened, or NULL. */
static inline void end(struct thread *thread, const struct wait_call *call,
                       const struct file_name *file, struct raw_wait *row, uint64_t bytes)
{
    struct open_wait *open = &thread->waits.open;

    open->row->open_ns = 0;
    if (__builtin_expect(open->watch != WATCH_COUNTED || tick_stamp() != thread->waits.stamp, 0))
        row = enter_time(thread, call, file, row);
    row->estimates |= open->watch <= WATCH_CHOSEN ? RAW_ESTIMATED_WALL : 0;
    row->calls++;
    row->bytes += bytes;
    open->row = NULL;
    thread->waits.is_call_apart = false;
    lending_give(thread, open->site, call->kind, open->watch == WATCH_CHOSEN);
    if (thread->waits.resumed_key)
        resume(&thread->waits);
}

static __attribute__((noinline)) void end_cut(struct thread *thread, const struct wait_call *call,
                                              uint64_t bytes)
{
    struct open_wait *cut = &thread->waits.cut;

    if (!is_that_call(cut, call) || !is_own(thread))
        return;
    charge_cut(thread);
    cut->row->bytes += bytes;
    cut->row = NULL;
    thread->waits.resumed_key = 0;
}

/* A guest's calls are unseen, so the thread is the caller's own. */
static inline struct thread *enter_to_end(const struct wait_call *call, uint64_t bytes)
{
    struct thread *thread = call->state != WAIT_IS_UNSEEN ? recorded_thread() : NULL;

    if (!thread || !thread->waits.is_on)
        return NULL;
    if (call->state == WAIT_IS_MISSED) {
        keep_missed(&thread->waits, call, bytes, NULL);
    } else if (track_enter(&thread->call_track)) {
        if (thread->waits.quick && thread->waits.quick->position == (uintptr_t)call)
            calls_take_over(thread);
        return thread;
    } else if (thread->waits.quick && thread->waits.quick->position == (uintptr_t)call) {
        quick_end(thread->waits.quick, NULL, bytes);
    }
    return NULL;
}

/* A lock's first taker is noted a moment after it has the lock, so a waiter may learn it late. */
static struct raw_wait *row_with_holder(struct thread *thread, const struct wait_call *call)
{
    const struct open_wait *open = &thread->waits.open;
    struct raw_wait *row = call->holder && !open->row->holder[0]
                               ? rows_find(thread, open->site, call, &name_of_nothing, ROW_BY_STACK,
                                           &(struct stack_token){0})
                               : NULL;

    return row ? row : open->row;
}

/* The child of a vfork has other clocks, but may count for the thread, which sleeps meanwhile. */
static __attribute__((noinline)) void count_for_guest(const struct wait_call *call, uint64_t bytes)
{
    struct thread *thread = recorded_thread();

    if (!thread || !thread->waits.is_on || !thread->waits.guest_checks ||
        thread->waits.guest_checks == GUEST_STAYS || !wait_has_file(call) ||
        !track_enter(&thread->call_track))
        return;
    if (thread->waits.missed_count == MOST_MISSED_CALLS)
        calls_count_missed(thread);
    keep_missed(&thread->waits, call, bytes, descriptor_name_for_guest(thread, call->object));
    track_leave(&thread->call_track);
}

void wait_end(const struct wait_call *call, uint64_t bytes)
{
    struct thread *thread = enter_to_end(call, bytes);

    if (call->state == WAIT_IS_UNSEEN && bytes)
        count_for_guest(call, bytes);
    if (!thread)
        return;
    if (is_that_call(&thread->waits.open, call))
        end(thread, call, NULL, row_with_holder(thread, call), bytes);
    else
        end_cut(thread, call, bytes);
    track_leave(&thread->call_track);
}

static void end_open(struct thread *thread, const struct wait_call *call, int file, int folder,
                     const char *path)
{
    const struct open_wait *open = &thread->waits.open;
    const struct file_name *name = file >= 0 ? descriptor_opened(thread, file, folder, path) : NULL;

    if (!is_that_call(open, call)) {
        end_cut(thread, call, 0);
        return;
    }
    struct wait_site *site = open->site;
    enum row_detail detail = open->row->is_unwalked ? ROW_BY_SITE : ROW_BY_STACK;
    struct raw_wait *row =
        name ? rows_find(thread, site, call, name, detail, &(struct stack_token){0}) : NULL;

    if (row && path && path[0] == '/' && name->key == names_key(NULL, path))
        site->opened = (struct opened){name->key, name, row};
    end(thread, call, name, row ? row : open->row, 0);
}

void wait_end_open(const struct wait_call *call, int file, int folder, const char *path)
{
    struct thread *thread = enter_to_end(call, 0);

    if (!thread) {
        wait_forget_file(file);
        return;
    }
    end_open(thread, call, file, folder, path);
    track_leave(&thread->call_track);
}
