/* A contended lock, and one whose holder sleeps or does input or output. */
#include "common/base/alloc.h"
#include "tool/result/lock_waits.h"
#include "tool/result/spinning.h"
#include "tool/views/findings/inquiry.h"

#include <math.h>
#include <string.h>

/* Somebody must wait for this share of the time in which the waiters live. */
#define LOST_SHARE 0.2
/* This much of the lock's busy time explains it. */
#define EXPLAINING_SHARE 0.5

enum { MOST_LOCKS = 2, MOST_SUSPECTS = 8, INTERPRETER = NONE - 1, PYTHON_LOCK = NONE - 2 };

/* The waits for the locks that one function took; it may take many, as of a table's buckets. */
struct contention {
    uint32_t holder; /* a function, PYTHON_LOCK, INTERPRETER or NONE */
    const struct wait_total *longest;
    const struct wait_total *held; /* the longest whose holder was recorded, or NULL */
    const uint32_t *owners;        /* of all the contentions */
    uint32_t number;
    bool has_several_locks;
    uint64_t calls, open_calls, threads, lives_ns, first_ns, last_ns;
    double lost_ns, longest_thread_ns;
    double waking_ns; /* the waiters' waits for a CPU inside all their blocking calls */
};

struct contentions {
    VEC(struct contention) list;
    uint32_t *owners; /* beside the profile's waits: the number of the contention, or NONE */
};

/* Other people's load lengthens a wait, but the lock is not to blame for that. A thread that spins,
 * though, waits for the lock whether or not it has a CPU. */
static double lost_to(const struct inquiry *inquiry, const struct wait_total *wait)
{
    if (wait->kind == WAIT_OPENMP)
        return (double)wait->wall_ns;
    const struct wall_parts *thread = &inquiry->split.threads[wait->thread];
    double running = (double)wall_cpu_ns(thread) / fmax(1, (double)wall_runnable_ns(thread));

    return (double)wait->blocked_ns +
           running * fmax(0, (double)wait->wall_ns - (double)wait->blocked_ns);
}

/* By thread, for the caller to free. */
static double *find_wakings(const struct inquiry *inquiry)
{
    double *waking_ns = alloc_array(inquiry->profile->threads.count, sizeof *waking_ns);

    VEC_EACH(wait, &inquiry->profile->waits)
        waking_ns[wait->thread] += fmax(0, (double)wait->wall_ns - lost_to(inquiry, wait));
    return waking_ns;
}

static void add_waiter(struct contention *lock, const struct thread *thread, double waking_ns)
{
    lock->waking_ns += waking_ns;
    if (!lock->threads++ || thread->start_ns < lock->first_ns)
        lock->first_ns = thread->start_ns;
    if (thread->end_ns > lock->last_ns)
        lock->last_ns = thread->end_ns;
    lock->lives_ns += thread->end_ns > thread->start_ns ? thread->end_ns - thread->start_ns : 0;
}

static bool is_lock_wait(const struct inquiry *inquiry, const struct wait_total *wait)
{
    return inquiry->threads[wait->thread] && wait_is_for_lock(&inquiry->program, wait);
}

static uint32_t holder_of(const struct inquiry *inquiry, const struct wait_total *wait)
{
    if (inquiry->program.python_locks &&
        inquiry->program.python_locks[wait - inquiry->profile->waits.items])
        return PYTHON_LOCK;
    return wait_is_for_interpreter(inquiry->profile, wait)
               ? INTERPRETER
               : wait_holder(&inquiry->program, wait).function;
}

static bool is_of(const struct inquiry *inquiry, const struct contention *lock,
                  const struct wait_total *wait)
{
    return lock->owners[wait - inquiry->profile->waits.items] == lock->number;
}

static uint32_t call_of(const struct profile *profile, const struct wait_total *wait)
{
    return wait->stack == NONE ? NONE : profile->stacks.items[wait->stack].location;
}

/* From the location of a call to a function that held the lock there. It stands in where the
 * holder went unrecorded, as it may for the first waits. */
static struct map find_usual_holders(const struct inquiry *inquiry)
{
    struct map holders = {0};

    VEC_EACH(wait, &inquiry->profile->waits)
        if (wait->holder != NONE && wait->stack != NONE)
            map_set(&holders, call_of(inquiry->profile, wait), holder_of(inquiry, wait));
    return holders;
}

static struct contentions gather(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    struct contentions locks = {.owners = alloc_array(profile->waits.count, sizeof(uint32_t))};
    struct map usual = find_usual_holders(inquiry), holders = {0}, waiters = {0};
    VEC(double) waiter_ns = {0};
    double *waking_ns = find_wakings(inquiry);

    memset(locks.owners, 0xff, profile->waits.count * sizeof *locks.owners);
    VEC_EACH(wait, &profile->waits) {
        if (!is_lock_wait(inquiry, wait))
            continue;
        uint32_t holder = holder_of(inquiry, wait);

        holder = holder == NONE ? map_find(&usual, call_of(profile, wait)) : holder;
        uint32_t at = map_intern(&holders, holder, (uint32_t)locks.list.count);
        uint32_t waiter = map_intern(&waiters, map_pair(at, wait->thread), waiter_ns.count);
        double lost_ns = lost_to(inquiry, wait);

        if (at >= locks.list.count)
            VEC_PUSH(&locks.list,
                     (struct contention){
                         .holder = holder, .longest = wait, .owners = locks.owners, .number = at});
        struct contention *lock = &locks.list.items[at];

        if (waiter >= waiter_ns.count) {
            VEC_PUSH(&waiter_ns, 0);
            add_waiter(lock, &inquiry->profile->threads.items[wait->thread],
                       waking_ns[wait->thread]);
        }
        waiter_ns.items[waiter] += lost_ns;
        lock->longest_thread_ns = fmax(lock->longest_thread_ns, waiter_ns.items[waiter]);
        lock->lost_ns += lost_ns;
        lock->calls += wait->calls;
        lock->open_calls += wait->open_calls;
        lock->has_several_locks |= strcmp(wait->object, lock->longest->object) != 0;
        if (wait->wall_ns > lock->longest->wall_ns)
            lock->longest = wait;
        if (wait->holder != NONE && (!lock->held || wait->wall_ns > lock->held->wall_ns))
            lock->held = wait;
        locks.owners[wait - profile->waits.items] = at;
    }
    map_free(&usual);
    map_free(&holders);
    map_free(&waiters);
    VEC_FREE(&waiter_ns);
    free(waking_ns);
    return locks;
}

/* The wall time in which somebody waited: short-lived waiters follow one another. */
static double busy_ns(const struct contention *lock)
{
    double at_once = (double)lock->lives_ns / fmax(1, (double)(lock->last_ns - lock->first_ns));

    return fmax(lock->longest_thread_ns, lock->lost_ns / fmax(1, at_once));
}

/* The time in which the waiters live. What is not charged to the lock does not count against it. */
static double span_ns(const struct contention *lock)
{
    return (double)(lock->last_ns - lock->first_ns) *
           fmax(0, 1 - lock->waking_ns / fmax(1, (double)lock->lives_ns));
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

/* What a function and its callees did, with the lock or without. */
struct conduct {
    uint32_t function;
    double runnable_ns, stalled_ns;
    const struct wait_total *longest; /* of its sleeps and its input and output */
};

static bool is_stall(const struct wait_total *wait)
{
    return wait->stack != NONE &&
           (wait->kind == WAIT_SLEEP || wait->kind == WAIT_POLL || wait_kind_is_io(wait->kind));
}

/* By thread, for the caller to free: the wall time that a nanosecond of its computing takes. Waits
 * for a CPU inside the blocking calls, after waking or yielding, do not count. */
static double *find_paces(const struct inquiry *inquiry)
{
    const struct profile *profile = inquiry->profile;
    double *paces = alloc_array(profile->threads.count, sizeof *paces);
    struct {
        double all_ns, openmp_ns;
    } *awake = alloc_array(profile->threads.count, sizeof *awake);

    VEC_EACH(wait, &profile->waits) {
        double ns = fmax(0, (double)wait->wall_ns - (double)wait->blocked_ns);

        awake[wait->thread].all_ns += ns;
        awake[wait->thread].openmp_ns += wait->kind == WAIT_OPENMP ? ns : 0;
    }
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct wall_parts *parts = &inquiry->split.threads[i];
        double spun_ns = fmin((double)parts->ns[WALL_SPINNING], awake[i].openmp_ns);

        paces[i] = fmax(1, ((double)wall_runnable_ns(parts) - awake[i].all_ns) /
                               fmax(1, (double)wall_cpu_ns(parts) - spun_ns));
    }
    free(awake);
    return paces;
}

static struct conduct conduct_of(const struct inquiry *inquiry, uint32_t function)
{
    const struct profile *profile = inquiry->profile;
    bool *through = stacks_through(profile, function);
    double *paces = find_paces(inquiry);
    struct conduct conduct = {.function = function};

    VEC_EACH(sample, &profile->samples)
        if (sample->thread != NONE && through[sample->stack] && !sample_is_spinning(sample) &&
            !(sample->flags & SAMPLE_KERNEL))
            conduct.runnable_ns += (double)sample->weight_ns * paces[sample->thread];
    VEC_EACH(wait, &profile->waits) {
        if (!is_stall(wait) || !through[wait->stack])
            continue;
        conduct.stalled_ns += (double)wait->wall_ns;
        if (!conduct.longest || wait->wall_ns > conduct.longest->wall_ns)
            conduct.longest = wait;
    }
    free(paces);
    free(through);
    return conduct;
}

static bool has_known_holder(const struct inquiry *inquiry, const struct contention *lock)
{
    return lock->held && lock->holder < PYTHON_LOCK && inquiry->program.is_own[lock->holder];
}

/* Each function that waited for the lock has held it too. Without a known holder, this gives the
 * stalls of the one that stalled longest, and the computing of the one that computed most. */
static struct conduct conduct_with(const struct inquiry *inquiry, const struct contention *lock,
                                   struct frame *place)
{
    struct conduct worst = {.function = NONE};
    struct map suspects = {0};

    if (has_known_holder(inquiry, lock)) {
        *place = wait_holder(&inquiry->program, lock->held);
        return conduct_of(inquiry, lock->holder);
    }
    VEC_EACH(wait, &inquiry->profile->waits) {
        struct frame waiter = program_caller(&inquiry->program, wait->stack);

        if (!is_of(inquiry, lock, wait) || suspects.count == MOST_SUSPECTS ||
            waiter.function == NONE || map_find(&suspects, waiter.function) != NONE)
            continue;
        map_set(&suspects, waiter.function, 0);
        struct conduct conduct = conduct_of(inquiry, waiter.function);
        double runnable_ns = fmax(worst.runnable_ns, conduct.runnable_ns);

        if (conduct.stalled_ns > worst.stalled_ns) {
            worst = conduct;
            *place = waiter;
        }
        worst.runnable_ns = runnable_ns;
    }
    map_free(&suspects);
    return worst;
}

/* The run less what its CPUs are asked for, outside locks. Queued threads ask for them too. */
static double spare_ns(const struct inquiry *inquiry, const struct relief *reliefs)
{
    const struct profile *profile = inquiry->profile;
    double *paces = find_paces(inquiry), asked_ns = 0;

    for (size_t i = 0; i < profile->threads.count; i++)
        if (inquiry->threads[i])
            asked_ns += paces[i] * fmax(0, (double)wall_working_ns(&inquiry->split.threads[i]) -
                                               reliefs[i].gone_cpu_ns);
    free(paces);
    return (double)profile->run.wall_ns -
           (profile->ranks.count || !profile->run.cpus ? 0 : asked_ns / profile->run.cpus);
}

/* In a stripped libc, the functions that wake a waiter have no names. */
static bool may_be_locking(const struct inquiry *inquiry, uint32_t stack)
{
    const struct profile *profile = inquiry->profile;
    uint32_t leaf = selection_leaf(inquiry->selection, stack);
    const struct function *function = &profile->functions.items[leaf];

    return inquiry->program.is_in_lock[stack] ||
           (!inquiry->program.is_own[leaf] &&
            (function->kind != FUNCTION_NAMED || strstr(function->name, "lock") ||
             strstr(function->name, "futex") || strstr(function->name, "atomic") ||
             strstr(function->name, "pthread_") || strcmp(function->name, "syscall") == 0));
}

/* The waits go, and so does the CPU time of taking the lock and giving it back. So may waits for a
 * CPU: a thread that is woken often takes that of its waker. */
static struct relief *find_reliefs(const struct inquiry *inquiry, const struct contention *lock,
                                   uint32_t holder)
{
    const struct profile *profile = inquiry->profile;
    struct relief *reliefs = alloc_array(profile->threads.count, sizeof *reliefs);
    bool *lockers = alloc_array(profile->functions.count, sizeof *lockers);
    bool *through = stacks_through(profile, holder);

    VEC_EACH(wait, &profile->waits) {
        if (is_stall(wait) && through[wait->stack])
            reliefs[wait->thread].kept_ns += (double)wait->blocked_ns;
        if (!is_of(inquiry, lock, wait))
            continue;
        reliefs[wait->thread].gone_ns += (double)wait->wall_ns;
        if (wait->stack != NONE)
            lockers[program_caller(&inquiry->program, wait->stack).function] = true;
    }
    VEC_EACH(sample, &profile->samples) {
        uint32_t caller = program_caller(&inquiry->program, sample->stack).function;

        if (!inquiry_holds(inquiry, sample) || sample_is_spinning(sample) ||
            !(lockers[caller] || caller == holder) || !may_be_locking(inquiry, sample->stack))
            continue;
        reliefs[sample->thread].gone_cpu_ns += (double)sample->weight_ns;
        reliefs[sample->thread].gone_ns +=
            (double)sample->weight_ns * inquiry_stretch(inquiry, sample->thread);
    }
    for (size_t i = 0; i < profile->threads.count; i++)
        if (reliefs[i].gone_ns > 0)
            reliefs[i].gone_ns += (double)inquiry->split.threads[i].ns[WALL_QUEUED];
    free(through);
    free(lockers);
    return reliefs;
}

/* A directive, whose line tells all that its holder's name would. */
static bool is_section(const struct contention *lock)
{
    return strncmp(lock->longest->call, "omp ", strlen("omp ")) == 0;
}

static const char *name_lock(const struct inquiry *inquiry, const struct contention *lock)
{
    const char *object = lock->longest->object;

    if (is_section(lock))
        return arena_format(&inquiry->findings->text, "an OpenMP %s section",
                            lock->longest->call + strlen("omp "));
    if (!*object)
        return lock->longest->kind == WAIT_OPENMP ? "an OpenMP lock" : "a lock";
    return arena_format(&inquiry->findings->text, "%s %s",
                        lock->has_several_locks ? "locks such as" : "the lock", object);
}

/* A holder that computes too little to explain the waits, and stalls enough to, stalls with the
 * lock held. */
static void report(const struct inquiry *inquiry, const struct contention *lock,
                   const struct conduct *conduct, struct claim claim)
{
    struct frame waiter = inquiry_caller(inquiry, lock->longest->stack);
    const char *waiters =
        arena_format(&inquiry->findings->text, "%s thread%s %s", number_count(lock->threads).text,
                     lock->threads == 1 ? " waits" : "s wait", time_text(lock->lost_ns).text);
    double enough_ns = EXPLAINING_SHARE * busy_ns(lock);

    if (lock->holder == INTERPRETER) {
        claim.remedy = "Processes in the place of threads";
        claim.place = NO_PLACE;
        inquiry_report(inquiry, claim, "%s for Python's global interpreter lock (GIL)", waiters);
    } else if (lock->holder == PYTHON_LOCK) {
        claim.place = NO_PLACE;
        inquiry_report(inquiry, claim, "%s for a threading.Lock of Python's", waiters);
    } else if (conduct->longest && conduct->stalled_ns >= enough_ns &&
               conduct->runnable_ns < enough_ns) {
        claim.kind =
            wait_kind_is_io(conduct->longest->kind) ? "lock_across_io" : "lock_across_sleep";
        claim.remedy = "Unlocking first";
        inquiry_report(inquiry, claim, "%s holds %s across %s; %s for it, longest in %s",
                       inquiry_place(inquiry, claim.place), name_lock(inquiry, lock),
                       conduct->longest->call, waiters, inquiry_name(inquiry, waiter.function));
    } else if (has_known_holder(inquiry, lock) && !is_section(lock)) {
        if (!inquiry->is_users[lock->holder] && waiter.function != NONE &&
            inquiry->is_users[waiter.function])
            claim.place = waiter;
        inquiry_report(inquiry, claim, "%s for %s, longest in %s, while %s holds it", waiters,
                       name_lock(inquiry, lock), inquiry_place(inquiry, waiter),
                       inquiry_name(inquiry, lock->holder));
    } else {
        claim.place = waiter;
        inquiry_report(inquiry, claim, "%s for %s, longest in %s", waiters,
                       name_lock(inquiry, lock), inquiry_place(inquiry, waiter));
    }
}

/* Threads that wait once, and have next to nothing else to do, would only end sooner. */
static bool is_gate(const struct inquiry *inquiry, const struct contention *lock)
{
    const struct profile *profile = inquiry->profile;

    if (lock->calls > lock->threads || lock->open_calls)
        return false;
    bool *is_waiter = alloc_array(profile->threads.count, sizeof *is_waiter);
    double held_up_ns = 0;

    VEC_EACH(wait, &profile->waits)
        is_waiter[wait->thread] |= is_of(inquiry, lock, wait);
    VEC_EACH(wait, &profile->waits)
        held_up_ns += is_waiter[wait->thread] && is_stall(wait) ? (double)wait->wall_ns : 0;
    for (size_t i = 0; i < profile->threads.count; i++)
        held_up_ns += is_waiter[i] ? (double)wall_working_ns(&inquiry->split.threads[i]) : 0;
    free(is_waiter);
    return !inquiry_is_notable(inquiry, held_up_ns);
}

static bool judge(const struct inquiry *inquiry, const struct contention *lock)
{
    struct claim claim = {"contended_lock", "Less locking", 0, NO_PLACE, 0};

    if (busy_ns(lock) < LOST_SHARE * span_ns(lock) || !inquiry_is_notable(inquiry, busy_ns(lock)) ||
        is_gate(inquiry, lock))
        return false;
    struct conduct conduct = lock->holder == INTERPRETER
                                 ? (struct conduct){.function = NONE}
                                 : conduct_with(inquiry, lock, &claim.place);
    struct relief *reliefs = find_reliefs(inquiry, lock, conduct.function);

    claim.saving_ns = inquiry_most_saved(inquiry, reliefs);
    bool is_notable =
        inquiry_is_notable(inquiry, fmin(claim.saving_ns, spare_ns(inquiry, reliefs)));

    free(reliefs);
    if (is_notable)
        report(inquiry, lock, &conduct, claim);
    return is_notable;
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
        reported += judge(inquiry, &locks.list.items[i]);
    VEC_FREE(&locks.list);
    free(locks.owners);
}
