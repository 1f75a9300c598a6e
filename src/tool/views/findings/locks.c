/* A contended lock, and one whose holder sleeps or does input or output. */
#include "common/base/alloc.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>
#include <string.h>

/* The waiters must lose this share of their lives. */
#define LOST_SHARE 0.2
/* This much of the lock's busy time explains it. */
#define EXPLAINING_SHARE 0.5

enum { MOST_LOCKS = 2 };

/* The waits for the locks that one function took; it may take many, as of a table's buckets. */
struct contention {
    uint32_t holder; /* a function, or NONE */
    const struct wait_total *longest;
    bool has_several_locks;
    uint64_t calls, threads, lives_ns, first_ns, last_ns;
    double lost_ns, longest_thread_ns;
};

struct contentions {
    VEC(struct contention) list;
};

/* Other people's load lengthens a wait, but the lock is not to blame for that. */
static double lost_to(const struct inquiry *inquiry, const struct wait_total *wait)
{
    const struct wall_parts *thread = &inquiry->split.threads[wait->thread];
    double running = (double)wall_cpu_ns(thread) / fmax(1, (double)wall_runnable_ns(thread));

    return (double)wait->blocked_ns +
           running * fmax(0, (double)wait->wall_ns - (double)wait->blocked_ns);
}

static void add_waiter(struct contention *lock, const struct thread *thread)
{
    if (!lock->threads++ || thread->start_ns < lock->first_ns)
        lock->first_ns = thread->start_ns;
    if (thread->end_ns > lock->last_ns)
        lock->last_ns = thread->end_ns;
    lock->lives_ns += thread->end_ns > thread->start_ns ? thread->end_ns - thread->start_ns : 0;
}

static struct contentions gather(const struct inquiry *inquiry)
{
    struct contentions locks = {0};
    struct map holders = {0}, waiters = {0};
    VEC(double) waiter_ns = {0};

    VEC_EACH(wait, &inquiry->profile->waits) {
        if (!wait_is_for_lock(wait) || !inquiry->threads[wait->thread])
            continue;
        uint32_t holder = program_frame_at(&inquiry->program, wait->holder).function;
        uint32_t at = map_intern(&holders, holder, (uint32_t)locks.list.count);
        uint32_t waiter = map_intern(&waiters, map_pair(at, wait->thread), waiter_ns.count);
        double lost_ns = lost_to(inquiry, wait);

        if (at >= locks.list.count)
            VEC_PUSH(&locks.list, (struct contention){.holder = holder, .longest = wait});
        struct contention *lock = &locks.list.items[at];

        if (waiter >= waiter_ns.count) {
            VEC_PUSH(&waiter_ns, 0);
            add_waiter(lock, &inquiry->profile->threads.items[wait->thread]);
        }
        waiter_ns.items[waiter] += lost_ns;
        lock->longest_thread_ns = fmax(lock->longest_thread_ns, waiter_ns.items[waiter]);
        lock->lost_ns += lost_ns;
        lock->calls += wait->calls;
        lock->has_several_locks |= strcmp(wait->object, lock->longest->object) != 0;
        if (wait->wall_ns > lock->longest->wall_ns)
            lock->longest = wait;
    }
    map_free(&holders);
    map_free(&waiters);
    VEC_FREE(&waiter_ns);
    return locks;
}

/* The wall time in which somebody waited: short-lived waiters follow one another. */
static double busy_ns(const struct contention *lock)
{
    double at_once = (double)lock->lives_ns / fmax(1, (double)(lock->last_ns - lock->first_ns));

    return fmax(lock->longest_thread_ns, lock->lost_ns / fmax(1, at_once));
}

/* By stack, for the caller to free. */
static bool *stacks_through(const struct profile *profile, uint32_t function)
{
    bool *through = alloc_array(profile->stacks.count, sizeof *through);

    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack stack = profile->stacks.items[i];
        const struct location *at = &profile->locations.items[stack.location];

        through[i] = stack.parent != NONE && through[stack.parent];
        for (uint32_t frame = 0; frame < at->frame_count; frame++)
            through[i] |= profile->frames.items[at->first_frame + frame].function == function;
    }
    return through;
}

/* What the holder and its callees did, with the lock or without. */
struct conduct {
    double runnable_ns, stalled_ns;
    const struct wait_total *longest; /* of its sleeps and its input and output */
};

static struct conduct conduct_of(const struct inquiry *inquiry, uint32_t holder)
{
    const struct profile *profile = inquiry->profile;
    bool *through = stacks_through(profile, holder);
    struct conduct conduct = {0};

    VEC_EACH(sample, &profile->samples) {
        if (sample->thread == NONE || !through[sample->stack] || sample->flags & SAMPLE_KERNEL)
            continue;
        const struct wall_parts *thread = &inquiry->split.threads[sample->thread];

        conduct.runnable_ns += (double)sample->weight_ns * (double)wall_runnable_ns(thread) /
                               fmax(1, (double)wall_cpu_ns(thread));
    }
    VEC_EACH(wait, &profile->waits) {
        if (wait->stack == NONE || !through[wait->stack] ||
            !(wait->kind == WAIT_SLEEP || wait->kind == WAIT_POLL || wait_kind_is_io(wait->kind)))
            continue;
        conduct.stalled_ns += (double)wait->wall_ns;
        if (!conduct.longest || wait->wall_ns > conduct.longest->wall_ns)
            conduct.longest = wait;
    }
    free(through);
    return conduct;
}

static const char *name_lock(const struct inquiry *inquiry, const struct contention *lock)
{
    const char *object = lock->longest->object;

    if (!*object)
        return "a lock";
    return arena_format(&inquiry->findings->text, "%s %s",
                        lock->has_several_locks ? "locks such as" : "the lock", object);
}

/* A holder that computes too little to explain the waits, and stalls enough to, stalls with the
 * lock held. */
static bool report(const struct inquiry *inquiry, const struct contention *lock)
{
    struct claim claim = {"contended_lock", "Less locking",
                          fmin(busy_ns(lock), inquiry_spare_ns(inquiry)),
                          program_frame_at(&inquiry->program, lock->longest->holder)};

    if (lock->lost_ns < LOST_SHARE * (double)lock->lives_ns ||
        !inquiry_is_notable(inquiry, claim.saving_ns))
        return false;
    struct conduct conduct = conduct_of(inquiry, lock->holder);
    struct frame waiter = program_caller(&inquiry->program, lock->longest->stack);
    const char *waiters =
        arena_format(&inquiry->findings->text, "%s thread%s %s", number_count(lock->threads).text,
                     lock->threads == 1 ? " waits" : "s wait", time_text(lock->lost_ns).text);
    double enough_ns = EXPLAINING_SHARE * busy_ns(lock);

    if (conduct.longest && conduct.stalled_ns >= enough_ns && conduct.runnable_ns < enough_ns) {
        claim.kind =
            wait_kind_is_io(conduct.longest->kind) ? "lock_across_io" : "lock_across_sleep";
        claim.remedy = "Unlocking first";
        inquiry_report(inquiry, claim, "%s holds %s across %s; %s for it, longest in %s",
                       inquiry_place(inquiry, claim.place), name_lock(inquiry, lock),
                       conduct.longest->call, waiters, inquiry_name(inquiry, waiter.function));
    } else {
        claim.place = lock->holder == NONE ? waiter : claim.place;
        inquiry_report(inquiry, claim, "%s for %s, longest in %s, while %s holds it", waiters,
                       name_lock(inquiry, lock), inquiry_place(inquiry, waiter),
                       inquiry_name(inquiry, lock->holder));
    }
    return true;
}

static int by_falling_loss(const void *a, const void *b)
{
    return COMPARE(((const struct contention *)b)->lost_ns,
                   ((const struct contention *)a)->lost_ns);
}

void find_held_locks(const struct inquiry *inquiry)
{
    struct contentions locks = gather(inquiry);
    size_t reported = 0;

    VEC_SORT(&locks.list, by_falling_loss);
    for (size_t i = 0; i < locks.list.count && reported < MOST_LOCKS; i++)
        reported += report(inquiry, &locks.list.items[i]);
    VEC_FREE(&locks.list);
}
