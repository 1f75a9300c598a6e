#include "runtime/sampler/perf_trigger.h"

#include "common/base/limit_share.h"
#include "common/base/task_clock.h"
#include "runtime/core/aside.h"
#include "runtime/core/clock.h"
#include "runtime/core/thread.h"
#include "runtime/sampler/chance.h"
#include "runtime/sampler/signal_set.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/prctl.h>

enum {
    /* Each event locks two pages. This many stay within perf's own allowance, and so take nothing
     * from the program's RLIMIT_MEMLOCK. */
    EVENTS_PER_CPU = 48,
    /* The first events of a process get a ring that holds seconds, where that limit is roomy. */
    LARGE_RINGS_PER_CPU = 2,
    LARGE_RING_BYTES = 8 * PAGE_BYTES,
    /* An event at a thread's start costs up to 200 us. A run gets this many, and then one for
     * each interval, which is 0.4% of its time. */
    FREE_EARLY_EVENTS = 32,
    EARLY_EVENT_INTERVAL_NS = 50000000,
    /* So few threads cannot fall in step with each other. */
    UNSHIFTED_EVENTS = 8,
    /* Above this rate, every thread is worth the cost. */
    EAGER_HZ = 1000,
    /* The kernel's shortest. */
    LEAST_PERIOD_NS = 10000,
    /* The kernel stops and starts a perf event's timer at each switch, for about 6 us in a virtual
     * machine. That is over 2% of a thread whose turns are shorter than this. */
    SHORT_TURN_NS = 250000,
    SWITCHING_TICKS = 3,
};

struct request {
    int tid;
    uint64_t period_ns;
    uint32_t overflows;
    size_t ring_bytes;
};

static long map_ring(int event, const struct request *request)
{
    return SYSCALL(mmap, NULL, PAGE_BYTES + request->ring_bytes, PROT_READ, MAP_SHARED, event, 0);
}

/* Returns the ring's address or a negative errno. */
static long open_event(void *data)
{
    struct request *request = data;
    struct f_owner_ex owner = {F_OWNER_TID, request->tid};
    int event = task_clock_open(request->tid, request->period_ns);
    long error;

    if (event < 0)
        return event;
    long ring = map_ring(event, request);
    if (ring < 0 && request->ring_bytes > PAGE_BYTES) {
        request->ring_bytes = PAGE_BYTES;
        ring = map_ring(event, request);
    }
    if (request->overflows > request->ring_bytes / sizeof(struct task_clock_record))
        request->overflows = (uint32_t)(request->ring_bytes / sizeof(struct task_clock_record));
    if (ring >= 0 &&
        ((error = SYSCALL(fcntl, event, F_SETOWN_EX, &owner)) ||
         (error = SYSCALL(fcntl, event, F_SETSIG, SAMPLE_SIGNAL)) ||
         (error = SYSCALL(fcntl, event, F_SETFL, O_ASYNC)) ||
         (error = SYSCALL(ioctl, event, PERF_EVENT_IOC_REFRESH, request->overflows)))) {
        SYSCALL(munmap, ring, PAGE_BYTES + request->ring_bytes);
        ring = error;
    }
    SYSCALL(close, event);
    return ring;
}

static uint32_t most_events(void)
{
    return EVENTS_PER_CPU * recording.run->cpus;
}

bool perf_trigger_may_open(const struct thread *thread)
{
    return !thread->sampler.perf.is_refused && !thread->sampler.perf.is_too_costly &&
           !thread->is_bare && recording.run->perf_state == RAW_PERF_READY &&
           recording.image->perf_events < most_events();
}

/* The caller has the signal blocked. `is_alone` says that it is the only thread. */
static void open_for(struct thread *thread, struct request request, bool is_alone)
{
    struct perf_trigger *perf = &thread->sampler.perf;
    struct image *image = recording.image;

    /* A thread that installs a seccomp filter sets the flag, and waits for the count to fall. */
    image->risky_calls++;
    long ring = recording.run->is_perf_fatal
                    ? -EPERM
                    : (is_alone ? run_alone : run_aside)(open_event, &request);
    image->risky_calls--;
    if (ring < 0) {
        perf->is_refused = true;
        return;
    }
    image->perf_events++;
    thread_update_account(thread, clock_now());
    thread->account->triggers |= RAW_TRIGGER_PERF;
    perf->opened_ns = thread->account->cpu_ns;
    perf->wakings.cpu_ns = 0;
    perf->position = 0;
    perf->ring_bytes = request.ring_bytes;
    perf->overflows_left = request.overflows;
    perf->next_weight_ns = recording.period_ns;
    perf->ring = (void *)ring;
}

/* The signal queues up while a raw call has it blocked. So an event sends only as many as its
 * ring can record, and as leave the user's queue to the program. */
static struct request periodic_request(const struct thread *thread)
{
    uint32_t large_rings = LARGE_RINGS_PER_CPU * recording.run->cpus;
    bool is_large = recording.image->perf_events < large_rings &&
                    share_of_limit(RLIMIT_MEMLOCK) >= 8ULL * LARGE_RING_BYTES;
    uint64_t overflows = share_of_limit(RLIMIT_SIGPENDING) / 4 + 1;

    return (struct request){thread->tid, recording.period_ns,
                            overflows < UINT32_MAX ? (uint32_t)overflows : UINT32_MAX,
                            is_large ? LARGE_RING_BYTES : PAGE_BYTES};
}

/* A sample stands for the half periods on both sides of it, so the first also gets the half that
 * follows the opening. */
static void open_unshifted(struct thread *thread, bool is_alone)
{
    open_for(thread, periodic_request(thread), is_alone);
    thread->sampler.perf.next_weight_ns += recording.period_ns / 2;
}

/* The last few are given out by chance, so that those who get one are like those who do not. */
static bool can_afford_early_event(const struct thread *thread)
{
    enum { BY_CHANCE = 16 };
    const struct raw_run *run = recording.run;
    uint64_t earned =
        FREE_EARLY_EVENTS + (thread->account->start_ns - run->start_ns) / EARLY_EVENT_INTERVAL_NS;

    if (run->asked_hz > EAGER_HZ || !thread->sampler.has_timer)
        return true;
    /* The other half is for threads that turn out to be busy. */
    return recording.image->perf_events < most_events() / 2 &&
           run->early_events + chance_below(thread, BY_CHANCE) < earned;
}

void perf_trigger_start(struct thread *thread)
{
    bool is_alone = thread->number == 1 && !thread->created_ns;

    if (!perf_trigger_may_open(thread) || !can_afford_early_event(thread))
        return;
    /* Short threads would all be sampled at the same ages, so the first period is a random part
     * of one. The period of an open event cannot be changed without its descriptor. */
    if (recording.run->early_events++ < UNSHIFTED_EVENTS &&
        recording.period_ns < recording.tick_ns) {
        open_unshifted(thread, is_alone);
    } else {
        uint64_t first_ns = LEAST_PERIOD_NS + chance_below(thread, recording.period_ns);
        open_for(thread, (struct request){thread->tid, first_ns, 1, PAGE_BYTES}, is_alone);
    }
    if (thread->sampler.perf.ring)
        thread->account->triggers |= RAW_TRIGGER_EARLY_PERF;
}

void perf_trigger_keep_open(struct thread *thread)
{
    struct perf_trigger *perf = &thread->sampler.perf;

    if (perf->ring && !perf->overflows_left) {
        perf_trigger_close(thread);
        open_for(thread, periodic_request(thread), false);
    } else if (!perf->ring && perf_trigger_may_open(thread)) {
        open_unshifted(thread, false);
    }
}

void perf_trigger_judge_turns(struct thread *thread, const struct schedule_reading *now)
{
    struct schedule_reading last = thread->sampler.switching;

    if (now->cpu_ns < last.cpu_ns + SWITCHING_TICKS * recording.tick_ns)
        return;
    uint64_t cpu_ns = now->cpu_ns - last.cpu_ns;
    uint64_t ticked_ns = (now->ticks - last.ticks) * recording.tick_ns;
    uint64_t turn_ns = thread->sampler.perf.is_too_costly ? 2 * SHORT_TURN_NS : SHORT_TURN_NS;
    bool meets_ticks = ticked_ns > cpu_ns / 5 && ticked_ns < 3 * cpu_ns &&
                       thread->sampler.starved_until_ns <= now->time_ns;

    thread->sampler.switching = *now;
    thread->sampler.perf.is_too_costly = meets_ticks && recording.run->asked_hz <= EAGER_HZ &&
                                         (now->switches - last.switches) * turn_ns > cpu_ns;
    if (thread->sampler.perf.is_too_costly)
        perf_trigger_close(thread);
}

void perf_trigger_close(struct thread *thread)
{
    struct perf_trigger *perf = &thread->sampler.perf;
    void *ring = atomic_exchange(&perf->ring, NULL);

    if (ring) {
        SYSCALL(munmap, ring, PAGE_BYTES + perf->ring_bytes);
        recording.image->perf_events--;
    }
}

void perf_trigger_revoke(struct thread *thread)
{
    struct perf_trigger *perf = &thread->sampler.perf;
    void *ring = atomic_exchange(&perf->ring, NULL);

    if (ring)
        SYSCALL(mmap, ring, PAGE_BYTES + perf->ring_bytes, PROT_READ,
                MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* The kernel's notes of throttling are as long as an overflow's record, so none wraps around. */
bool perf_trigger_next(struct thread *thread, struct overflow *overflow)
{
    struct perf_trigger *perf = &thread->sampler.perf;
    const struct perf_event_mmap_page *ring = perf->ring;
    uint64_t head = ring ? __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) : 0;

    if (head > perf->position + perf->ring_bytes) { /* those notes have pushed records out */
        perf->position = head;
        perf->overflows_left = 0;
    }
    while (perf->position < head) {
        const struct task_clock_record *record =
            (const void *)((const char *)ring + PAGE_BYTES + perf->position % perf->ring_bytes);
        perf->position += sizeof *record;
        if (record->head.type != PERF_RECORD_SAMPLE)
            continue;
        *overflow = (struct overflow){record->address, record->time_ns, perf->next_weight_ns,
                                      perf->opened_ns + record->count_ns};
        perf->next_weight_ns = recording.period_ns;
        perf->overflows_left -= perf->overflows_left > 0;
        perf->overflows++;
        return true;
    }
    return false;
}

bool perf_trigger_owes_signal(const struct thread *thread)
{
    const struct perf_trigger *perf = &thread->sampler.perf;
    const struct perf_event_mmap_page *ring = perf->ring;

    return perf->signals < perf->overflows || (ring && ring->data_head > perf->position);
}

long perf_trigger_disable_others(void)
{
    struct thread *thread = recorded_thread();
    unsigned long mask = change_real_mask(SIG_BLOCK, SAMPLE_BIT);
    long result = SYSCALL(prctl, PR_TASK_PERF_EVENTS_DISABLE);

    if (thread && thread->tid == SYSCALL(gettid) && thread->sampler.perf.ring) {
        perf_trigger_close(thread);
        perf_trigger_keep_open(thread);
    }
    change_real_mask(SIG_SETMASK, mask);
    return result;
}
