/* OpenMP with planted waits: `cases NAME`. Threads nap where wall time is judged, and burn CPU time
 * where samples are, so the figures hold on a busy machine. */
#include "../burn.h"

#include <omp.h>
#include <signal.h>
#include <sonde.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile int sink;

static void nap(int milliseconds)
{
    usleep(1000 * milliseconds);
}

/* Three runs in which thread 1 takes 100 ms and the others nothing. */
APART static void uneven(void)
{
    for (int run = 0; run < 3; run++) {
#pragma omp parallel num_threads(4) /* uneven */
        nap(omp_get_thread_num() == 1 ? 100 : 0);
    }
}

APART static void even(void)
{
#pragma omp parallel for schedule(dynamic) num_threads(2) /* even */
    for (int i = 0; i < 2; i++)
        nap(300);
    sink++;
}

/* Both threads do the same in all, but by turns. */
APART static void by_turns(void)
{
#pragma omp parallel num_threads(2) /* by_turns */
    {
        nap(omp_get_thread_num() == 0 ? 200 : 0);
#pragma omp barrier
        nap(omp_get_thread_num() == 1 ? 200 : 0);
    }
    sink++;
}

/* Each of the two makes one thread wait for 150 ms. A failed try is no wait. */
APART static void locked(void)
{
    omp_lock_t lock;

    omp_init_lock(&lock);
#pragma omp parallel num_threads(2) /* locked */
    {
#pragma omp critical
        nap(150);
#pragma omp barrier
        omp_set_lock(&lock);
        sink += omp_test_lock(&lock);
        nap(150);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

/* All the work is done at barriers. */
APART static void tasks(void)
{
#pragma omp parallel num_threads(2) /* tasks */
#pragma omp single nowait
    for (int i = 0; i < 2; i++) {
#pragma omp task
        nap(200);
    }
    sink++;
}

APART static void kernel(void)
{
    sonde_begin("kernel");
    BURN(100 * MS);
    sonde_end("kernel");
}

APART static void solve(const char *name)
{
    sonde_begin(name);
#pragma omp parallel num_threads(3) /* solve */
    kernel();
    sonde_end(name);
}

APART static void inner(void)
{
#pragma omp parallel num_threads(2) /* inner */
    kernel();
    sink++;
}

APART static void outer(void)
{
    omp_set_max_active_levels(2);
    sonde_begin("outer");
#pragma omp parallel num_threads(2) /* outer */
    {
        inner();
        sink++;
    }
    sonde_end("outer");
}

/* Thread 1 waits at the barrier, and then between regions. */
APART static void lonely(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0)
        BURN(200 * MS);
    BURN(200 * MS);
}

APART static void killed(void)
{
#pragma omp parallel num_threads(2) /* killed */
    if (omp_get_thread_num() == 0) {
        nap(200);
        raise(SIGKILL);
    }
    sink++;
}

static long fibonacci(int n)
{
    long a, b;

    if (n < 2)
        return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

/* Seven regions, whose results would show an argument that was lost on the way. */
APART static void forms(void)
{
    long sum = 0;

#pragma omp parallel for schedule(guided, 3) reduction(+ : sum)
    for (int i = 5; i < 1000; i += 7)
        sum += i;
#pragma omp parallel for schedule(runtime)
    for (int i = 1000; i > 0; i -= 3)
        __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);
#pragma omp parallel sections
    {
#pragma omp section
        __atomic_fetch_add(&sum, 11, __ATOMIC_RELAXED);
#pragma omp section
        __atomic_fetch_add(&sum, 13, __ATOMIC_RELAXED);
    }
#pragma omp parallel reduction(task, + : sum)
    {
#pragma omp task in_reduction(+ : sum)
        sum += 17;
    }
#pragma omp parallel for ordered schedule(dynamic)
    for (int i = 0; i < 20; i++) {
#pragma omp ordered
        sum = sum * 3 % 1000003 + i;
    }
#pragma omp parallel
    {
        long copied;
#pragma omp single copyprivate(copied)
        copied = fibonacci(18);
#pragma omp critical(named)
        sum += copied;
    }
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(5)
    for (int i = 3; i < 100; i += 2)
        __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);
    printf("%ld\n", sum);
}

int main(int count, char **arguments)
{
    const char *name = count > 1 ? arguments[1] : "";

    if (strcmp(name, "waits") == 0) {
        uneven();
        even();
        by_turns();
        locked();
        tasks();
    } else if (strcmp(name, "stacks") == 0) {
        solve("first");
        solve("second");
        outer();
    } else if (strcmp(name, "lonely") == 0) {
        lonely();
    } else if (strcmp(name, "killed") == 0) {
        killed();
    } else {
        forms();
    }
    return 0;
}
