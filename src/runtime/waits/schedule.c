#include "runtime/waits/schedule.h"

#include "common/base/decimal.h"
#include "common/base/syscall.h"
#include "runtime/core/clock.h"
#include "runtime/core/kernel_file.h"
#include "runtime/core/ticks_x86_64.h"

#include <sys/resource.h>

/* The second number of schedstat; 0 if the kernel keeps none. */
static uint64_t queued_ns_of(int tid)
{
    char text[3 * DECIMAL_BYTES + 1];

    task_file_read(tid, "schedstat", text, sizeof text);
    return decimal_second(text);
}

void schedule_read_queued(struct raw_thread *account, uint64_t base_ns)
{
    account->queued_ns = time_between(base_ns, queued_ns_of(account->tid));
}

static uint64_t voluntary_switches(void)
{
    struct rusage usage = {0};

    SYSCALL(getrusage, RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_nvcsw;
}

void schedule_start(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;

    waits->mark =
        (struct wait_mark){.ns = thread->account->start_ns, .cpu_ns = thread->cpu_base_ns};
    if (thread->created_ns) {
        waits->queued_base_ns = time_between(thread->created_ns, waits->mark.ns);
    } else {
        waits->queued_base_ns = queued_ns_of(thread->tid);
        waits->mark.switches = voluntary_switches();
    }
}

uint64_t schedule_mark(struct thread *thread)
{
    struct thread_waits *waits = &thread->waits;
    struct wait_mark last = waits->mark, now = {.switches = voluntary_switches()};

    /* Reading the CPU clock can end the thread's turn, so the time of day is read after it. */
    now.cpu_ns = clock_read(thread_clock(0, CPU_CLOCK_EXACT));
    now.ns = clock_now();
    now.ticks = waits->ns_per_tick > 0 ? counter_read() : 0;
    uint64_t wall_ns = time_between(last.ns, now.ns);
    uint64_t off_ns = time_between(time_between(last.cpu_ns, now.cpu_ns), wall_ns);
    if (now.switches > last.switches) {
        waits->unclaimed.ns += off_ns;
        waits->unclaimed.count += now.switches - last.switches;
        thread->account->sleeps += now.switches - last.switches;
    } else {
        thread->account->preempted_ns += off_ns;
    }
    thread->account->seen_ns = now.ns;
    thread->account->cpu_ns = time_between(thread->cpu_base_ns, now.cpu_ns);
    /* CPU time that has run ahead, by the jitter between the two reads, is carried over. */
    if (!off_ns)
        now.cpu_ns = last.cpu_ns + wall_ns;
    waits->mark = now;
    return now.ns;
}
