#include "runtime/lifecycle/thread.h"

#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/kernel_file.h"
#include "runtime/core/thread_pool.h"
#include "runtime/counting/counting.h"
#include "runtime/sampler/sampler.h"
#include "runtime/waits/schedule.h"
#include "runtime/waits/thread.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>

static pthread_key_t exit_key;

static void open_account(struct thread *thread)
{
    struct track *track = &thread->call_track;
    struct raw_thread *account = track_append(track, RAW_THREAD, sizeof *account, 0);

    thread->account = account ? account : &thread->spare_account;
    thread->account->tid = thread->tid;
    thread->account->start_ns = thread->account->seen_ns = clock_now();
    if (account)
        lane_commit(&track->lane);
}

/* glibc keeps a thread's descriptor, which is smaller than this, at the top of its stack. */
static struct stack_bounds pthread_stack(size_t size)
{
    enum { DESCRIPTOR_BYTES = 2 * PAGE_BYTES };
    uintptr_t top = (uintptr_t)pthread_self();

    return (struct stack_bounds){top + DESCRIPTOR_BYTES - size, top};
}

void thread_begin(struct thread *thread)
{
    thread->tid = (int)SYSCALL(gettid);
    if (thread->stack_size)
        thread->stack = pthread_stack(thread->stack_size);
    open_account(thread);
    thread->is_live = true;
    if (!thread->is_bare) {
        if (thread_current != thread) /* a forked child has both from its parent */
            pthread_setspecific(exit_key, thread);
        thread_current = thread;
    }
    waits_start(thread);
    sampler_start(thread);
    counting_begin(thread);
}

void thread_end(struct thread *thread)
{
    if (recording.is_abandoned)
        return;
    counting_end(thread);
    thread_update_name(thread);
    sampler_settle(thread);
    bool is_stack_free = sampler_finish(thread);
    waits_finish(thread);
    thread->account->has_ended = true;
    thread->is_live = false;
    if (!thread->is_bare)
        thread_current = NULL;
    if (is_stack_free)
        thread_give_back(thread);
}

/* Asks to be called again, so that the program's own destructors are sampled too. */
static void on_thread_exit(void *value)
{
    struct thread *thread = recorded_thread();

    if (!thread || thread != value)
        return;
    if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1)
        pthread_setspecific(exit_key, thread);
    else
        thread_end(thread);
}

void threads_init(void)
{
    pthread_key_create(&exit_key, on_thread_exit);
}

void threads_share_exit_key(int (*create)(pthread_key_t *, void (*)(void *)),
                            int (*delete)(pthread_key_t))
{
    pthread_key_t key = 0;

    while (create(&key, on_thread_exit) == 0 && key < exit_key)
        continue;
    while (key > 0)
        delete (--key);
}

static void read_other_name(struct raw_thread *account)
{
    char name[sizeof account->name + 1] = "";
    long length = task_file_read(account->tid, "comm", name, sizeof name);

    if (length > 0) {
        name[length - 1] = '\0'; /* the newline */
        memcpy(account->name, name, sizeof account->name);
    }
}

/* The thread may end meanwhile and its block pass to another, so only the account is trusted. */
static void settle_other(struct thread *thread, uint64_t now_ns)
{
    struct raw_thread *account = thread->account;
    uint64_t base_ns = thread->cpu_base_ns, queued_base_ns = thread->waits.queued_base_ns;

    if (!account)
        return;
    uint64_t cpu_ns = clock_read(thread_clock(account->tid, CPU_CLOCK_EXACT));
    if (cpu_ns <= base_ns || account->has_ended)
        return;
    account->cpu_ns = cpu_ns - base_ns;
    account->seen_ns = now_ns;
    read_other_name(account);
    schedule_read_queued(account, queued_base_ns);
}

void threads_settle(void)
{
    uint64_t now_ns = clock_now();
    int tid = (int)SYSCALL(gettid);
    struct rusage usage = {0};

    SYSCALL(getrusage, RUSAGE_THREAD, &usage);
    recording.image->stream.header->most_resident_kib = (uint32_t)usage.ru_maxrss;
    for (struct thread *thread = recording.image->threads; thread; thread = thread->next) {
        if (thread->is_live && thread->tid == tid) {
            thread_update_name(thread);
            sampler_settle(thread);
            waits_settle(thread);
        } else if (thread->is_live) {
            settle_other(thread, now_ns);
        }
    }
}

void threads_abandon(void)
{
    for (struct thread *thread = recording.image->threads; thread; thread = thread->next)
        if (thread->is_live)
            sampler_stop(thread);
    if (thread_current && thread_current->tid == SYSCALL(gettid)) {
        sampler_finish(thread_current);
        thread_current = NULL;
    }
}

/* The caller keeps its block, since the kernel still has that as its alternate stack. */
void thread_follow_fork(void)
{
    struct thread *thread = thread_current;

    if (thread) {
        struct stack_bounds stack = thread->stack;
        stack_t small_stack = thread->small_stack;
        uint64_t pause_order = thread->pause_order;

        thread_pool_enrol(thread);
        thread_pool_renew(thread);
        thread->stack = stack;
        thread->small_stack = small_stack;
        thread->pause_order = pause_order;
    } else if (!(thread = thread_take())) {
        return;
    }
    thread_begin(thread);
}
