/* The data words of regions and tasks belong to the guest, if there is one. */
#include "preload/openmp/ompt.h"
#include "common/base/bulky.h"

#include "common/base/hash.h"
#include "preload/next.h"
#include "preload/openmp/guest.h"
#include "runtime/core/recording.h"
#include "runtime/openmp/teams.h"
#include "runtime/waits/holders.h"
#include "runtime/waits/quick.h"

#include <dlfcn.h>
#include <errno.h>

#define PASS_ON(event, callback, ...)                                      \
    do {                                                                   \
        if (guest_callbacks[event])                                        \
            ((__typeof__(callback) *)guest_callbacks[event])(__VA_ARGS__); \
    } while (0)

enum { NOTICES = 1024, NOTICE_PROBES = 32, DEEPEST = 16 };

/* Tells workers which team a task has started, where the region's data word cannot. */
struct notice {
    _Alignas(64) void *_Atomic task;
    team_ticket ticket;
};

/* Past DEEPEST of either list, time counts as work of the region around. */
struct nesting {
    uintptr_t expected_body;
    unsigned region_count, wait_count;
    struct started {
        team_ticket ticket;
        struct notice *notice; /* or NULL */
    } regions[DEEPEST];
    struct wait_call lock_wait; /* it has a name only while it lasts */
    void *waiting_tasks[DEEPEST];
    uint8_t phases[DEEPEST];
};

BULKY static struct notice notices[NOTICES];
static _Thread_local struct nesting nesting;
static struct ompt_tool *guest;
static ompt_get_task_info *get_task_info;

void ompt_expect_region(uintptr_t body)
{
    nesting.expected_body = body;
}

static struct notice *notice_at(const void *task, unsigned probe)
{
    return &notices[(hash_number((uintptr_t)task) + probe) % NOTICES];
}

static struct started start_region(void *task, uint64_t *parallel, const struct team_site *site)
{
    if (!guest)
        return (struct started){*parallel = team_begin(site), NULL};
    for (unsigned i = 0; i < NOTICE_PROBES; i++) {
        struct notice *notice = notice_at(task, i);
        if (atomic_compare_exchange_strong(&notice->task, &(void *){NULL}, task))
            return (struct started){notice->ticket = team_begin(site), notice};
    }
    return (struct started){0};
}

/* The task of a team of one may take over the address of the task that started it, and then post
 * a notice of its own. The old one stays claimed, but matches no task. */
static void withdraw(struct notice *notice)
{
    notice->task = notice;
}

static team_ticket ticket_of_worker(const uint64_t *parallel)
{
    void *task = NULL;

    if (!guest)
        return parallel ? *parallel : 0;
    get_task_info(1, NULL, &task, NULL, NULL, NULL);
    for (unsigned i = 0; task && i < NOTICE_PROBES; i++)
        if (notice_at(task, i)->task == task)
            return notice_at(task, i)->ticket;
    return 0;
}

static struct started innermost_region(void)
{
    return nesting.region_count - 1 < DEEPEST ? nesting.regions[nesting.region_count - 1]
                                              : (struct started){0};
}

static void on_parallel_begin(void *task, const void *frame, uint64_t *parallel, unsigned threads,
                              int flags, const void *caller)
{
    uintptr_t body = nesting.expected_body;
    struct team_site site = {body ? body : (uintptr_t)caller - 1, (uintptr_t)get_task_info,
                             body != 0, OWN_FRAME};

    PASS_ON(OMPT_PARALLEL_BEGIN, on_parallel_begin, task, frame, parallel, threads, flags, caller);
    nesting.expected_body = 0;
    if (nesting.region_count < DEEPEST)
        nesting.regions[nesting.region_count] = flags & OMPT_PARALLEL_LEAGUE || !(body || caller)
                                                    ? (struct started){0}
                                                    : start_region(task, parallel, &site);
    nesting.region_count++;
}

static void on_parallel_end(void *parallel, void *task, int flags, const void *caller)
{
    struct started own = innermost_region();

    team_end(own.ticket);
    if (own.notice)
        own.notice->task = NULL;
    nesting.region_count -= nesting.region_count > 0;
    team_switch(RAW_PHASE_WORK);
    PASS_ON(OMPT_PARALLEL_END, on_parallel_end, parallel, task, flags, caller);
}

static void join(const uint64_t *parallel, unsigned index, unsigned size)
{
    struct started own = innermost_region();

    if (index)
        team_join(ticket_of_worker(parallel), index, size);
    else if (own.ticket)
        team_join(own.ticket, 0, size);
    if (!index && own.notice && size == 1)
        withdraw(own.notice);
}

static void on_implicit_task(int endpoint, uint64_t *parallel, void *task, unsigned size,
                             unsigned index, int flags)
{
    if (!(flags & OMPT_TASK_INITIAL) && endpoint == OMPT_BEGIN)
        join(parallel, index, size);
    else if (!(flags & OMPT_TASK_INITIAL) && index)
        team_leave();
    PASS_ON(OMPT_IMPLICIT_TASK, on_implicit_task, endpoint, parallel, task, size, index, flags);
}

static enum raw_phase phase_of(enum ompt_sync kind)
{
    if (kind == OMPT_SYNC_TASKWAIT || kind == OMPT_SYNC_TASKGROUP)
        return RAW_PHASE_LOCK;
    return kind == OMPT_SYNC_EXPLICIT || kind == OMPT_SYNC_BARRIER ? RAW_PHASE_EXPLICIT
                                                                   : RAW_PHASE_IMPLICIT;
}

/* The end of a region's closing barrier comes with no `parallel`, and to a worker only when it is
 * next needed. */
static void on_wait(enum ompt_sync kind, int endpoint, void *parallel, void *task,
                    const void *caller)
{
    enum raw_phase phase = phase_of(kind);

    if (endpoint == OMPT_BEGIN) {
        if (nesting.wait_count < DEEPEST) {
            nesting.waiting_tasks[nesting.wait_count] = task;
            nesting.phases[nesting.wait_count] = phase;
        }
        nesting.wait_count++;
        team_switch(phase);
    } else {
        nesting.wait_count -= nesting.wait_count > 0;
        if (phase == RAW_PHASE_LOCK)
            team_switch(RAW_PHASE_WORK);
        else if (parallel)
            team_pass_barrier();
    }
    PASS_ON(OMPT_SYNC_REGION_WAIT, on_wait, kind, endpoint, parallel, task, caller);
}

static void on_task_schedule(void *prior, int status, void *next)
{
    unsigned top = nesting.wait_count - 1;

    if (next)
        team_switch(top < DEEPEST && nesting.waiting_tasks[top] == next ? nesting.phases[top]
                                                                        : RAW_PHASE_WORK);
    PASS_ON(OMPT_TASK_SCHEDULE, on_task_schedule, prior, status, next);
}

/* LLVM 14 reports omp_test_lock like omp_set_lock, and nothing when it fails. Only the function
 * that makes the report tells them apart. */
static struct code_range {
    uintptr_t start, size;
} tests[2];

static void find_tests(void)
{
    static const char names[][24] = {"__kmpc_test_lock", "__kmpc_test_nest_lock"};
    struct dl_find_object found;

    if (_dl_find_object((void *)get_task_info, &found) != 0)
        return;
    struct dynamic library = dynamic_of(found.dlfo_link_map);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const Elf64_Sym *symbol = dynamic_find(&library, names[i], "");
        if (symbol)
            tests[i] =
                (struct code_range){(uintptr_t)dynamic_address(&library, symbol), symbol->st_size};
    }
}

/* NULL for a test, which never waits. */
static const char *lock_call(enum ompt_mutex kind, uintptr_t reporter)
{
    if (reporter - tests[0].start < tests[0].size || reporter - tests[1].start < tests[1].size)
        return NULL;
    return kind == OMPT_MUTEX_LOCK        ? "omp_set_lock"
           : kind == OMPT_MUTEX_NEST_LOCK ? "omp_set_nest_lock"
           : kind == OMPT_MUTEX_CRITICAL  ? "omp critical"
           : kind == OMPT_MUTEX_ATOMIC    ? "omp atomic"
           : kind == OMPT_MUTEX_ORDERED   ? "omp ordered"
                                          : NULL;
}

static void on_acquire(int kind, unsigned hint, unsigned method, uint64_t lock, const void *caller)
{
    const char *name = lock_call(kind, OWN_FRAME->return_address);

    PASS_ON(OMPT_MUTEX_ACQUIRE, on_acquire, kind, hint, method, lock, caller);
    if (!name)
        return;
    /* The library's own locks have no name that the program would know. */
    nesting.lock_wait = (struct wait_call){name,
                                           WAIT_OPENMP,
                                           OWN_FRAME,
                                           kind < OMPT_MUTEX_CRITICAL ? lock : 0,
                                           holder_of((const void *)lock),
                                           0};
    team_switch(RAW_PHASE_LOCK);
    wait_begin_quickly(&nesting.lock_wait);
    __asm__ volatile(""); /* no tail call: it reads this frame */
}

static void end_lock_wait(const struct linked_frame *own, uint64_t lock)
{
    if (!nesting.lock_wait.name)
        return;
    nesting.lock_wait.frame = own;
    if (!nesting.lock_wait.holder)
        nesting.lock_wait.holder = holder_of((const void *)lock);
    wait_end_quickly(&nesting.lock_wait, 0);
    nesting.lock_wait.name = NULL;
    team_switch(RAW_PHASE_WORK);
}

static void on_acquired(int kind, uint64_t lock, const void *caller)
{
    end_lock_wait(OWN_FRAME, lock);
    holder_note((const void *)lock, &(struct linked_frame){NULL, (uintptr_t)caller});
    PASS_ON(OMPT_MUTEX_ACQUIRED, on_acquired, kind, lock, caller);
}

static void on_nest_lock(int endpoint, uint64_t lock, const void *caller)
{
    end_lock_wait(OWN_FRAME, lock);
    __asm__ volatile(""); /* no tail call: it reads this frame */
    PASS_ON(OMPT_NEST_LOCK, on_nest_lock, endpoint, lock, caller);
}

static int initialize(ompt_lookup *lookup, int device, uint64_t *data)
{
    static ompt_function *const callbacks[OMPT_EVENTS] = {
        [OMPT_PARALLEL_BEGIN] = (ompt_function *)on_parallel_begin,
        [OMPT_PARALLEL_END] = (ompt_function *)on_parallel_end,
        [OMPT_TASK_SCHEDULE] = (ompt_function *)on_task_schedule,
        [OMPT_IMPLICIT_TASK] = (ompt_function *)on_implicit_task,
        [OMPT_SYNC_REGION_WAIT] = (ompt_function *)on_wait,
        [OMPT_MUTEX_ACQUIRE] = (ompt_function *)on_acquire,
        [OMPT_MUTEX_ACQUIRED] = (ompt_function *)on_acquired,
        [OMPT_NEST_LOCK] = (ompt_function *)on_nest_lock,
    };
    ompt_set_callback *set_callback = (ompt_set_callback *)lookup("ompt_set_callback");

    (void)data;
    get_task_info = (ompt_get_task_info *)lookup("ompt_get_task_info");
    find_tests();
    for (int event = 0; event < OMPT_EVENTS; event++)
        if (callbacks[event])
            set_callback(event, callbacks[event]);
    if (guest)
        guest_initialize(guest, callbacks, lookup, device);
    return true;
}

static void finalize(uint64_t *data)
{
    (void)data;
    guest_finalize();
}

INTERPOSED ompt_start ompt_start_tool;

/* Under ThreadSanitizer the library needs its own last resort, Archer, which it loads only if no
 * other tool comes forward. A second library in the process is not measured. */
struct ompt_tool *ompt_start_tool(unsigned version, const char *library)
{
    static struct ompt_tool tool = {initialize, finalize, 0};
    static atomic_flag is_taken;
    int saved_errno = errno;
    bool steps_aside = !is_recording() || recording.run->counts_exactly ||
                       dlsym(RTLD_DEFAULT, "__tsan_init") || atomic_flag_test_and_set(&is_taken);
    struct ompt_tool *other = guest_find(version, library);

    errno = saved_errno;
    if (steps_aside)
        return other;
    guest = other;
    return &tool;
}

__attribute__((constructor)) static void come_first(void)
{
    guest_displace(ompt_start_tool);
}
