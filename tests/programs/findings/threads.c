/* Faults in how POSIX threads share locks and work. */
#define _GNU_SOURCE
#include "modes.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum { ROUNDS = 20, MOST_THREADS = 200, POOL = 8 };

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spin_lock;
static pthread_barrier_t barrier;
static sem_t jobs, done;
static int pipe_ends[2];

static inline __attribute__((always_inline)) void use_table(void)
{
    char byte;

    if (is("sleep") || is("helper_sleep"))
        usleep(5000);
    else if (is("io"))
        CHECK(read(pipe_ends[0], &byte, 1) == 1);
    else
        BURN(5 * MS);
}

NAMED void enter_table(void)
{
    CHECK(pthread_mutex_lock(&table_lock) == 0);
}

NAMED void update_table(void)
{
    if (is("helper") || is("helper_sleep"))
        enter_table(); /* the helper's call */
    else
        pthread_mutex_lock(&table_lock); /* the lock's call */
    if (!is_fixed)
        use_table();
    pthread_mutex_unlock(&table_lock);
    if (is_fixed)
        use_table();
}

/* The scheduler may leave two threads on one CPU, where they would not meet at the lock. */
static void take_own_cpu(int index)
{
    cpu_set_t allowed, own;

    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    CPU_ZERO(&own);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && index-- == 0)
            CPU_SET(cpu, &own);
    CHECK(sched_setaffinity(0, sizeof own, &own) == 0);
}

static void *updater(void *index)
{
    if (is("turns"))
        take_own_cpu(*(int *)index);
    for (int i = 0; i < ROUNDS; i++) {
        update_table();
        if (is("turns"))
            pthread_barrier_wait(&barrier);
    }
    return NULL;
}

NAMED void *count_events(void *index)
{
    static volatile long events;
    long own = 0;

    take_own_cpu(*(int *)index);
    for (int i = 0; i < 3000000; i++) {
        if (!is_fixed) {
            pthread_mutex_lock(&table_lock);
            events++;
            pthread_mutex_unlock(&table_lock);
        }
        __asm__ volatile("" : "+r"(own));
    }
    return NULL;
}

NAMED void *spin_on_table(void *unused)
{
    for (int i = 0; i < 2 * ROUNDS; i++) {
        if (is_fixed)
            BURN(5 * MS);
        pthread_spin_lock(&spin_lock); /* the spin lock's call */
        if (!is_fixed)
            BURN(5 * MS);
        pthread_spin_unlock(&spin_lock);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

NAMED void *await_flag(void *unused)
{
    while (!is_fixed && clock_ns(CLOCK_THREAD_CPUTIME_ID) < 400 * MS)
        for (int i = 0; i < 10000; i++)
            __builtin_ia32_pause();
    return unused;
}

static void *feeder(void *unused)
{
    for (int i = 0; i < 2 * ROUNDS; i++) {
        usleep(5000);
        CHECK(write(pipe_ends[1], "x", 1) == 1);
    }
    return unused;
}

NAMED void compute(int ms)
{
    BURN(ms * MS);
}

static void *worker(void *index)
{
    if (is("uneven"))
        compute(is_fixed ? 160 : *(int *)index ? 20 : 300);
    else if (is("serial"))
        compute(is_fixed ? 225 : 100);
    else
        compute(is("crowded") ? 40 : is("brief") ? 5 : 250);
    KEEP_FRAME();
    return NULL;
}

NAMED void prepare(int ms)
{
    compute(ms); /* the serial call */
    KEEP_FRAME();
}

static void *pool_thread(void *unused)
{
    for (;;) {
        sem_wait(&jobs);
        compute(40);
        sem_post(&done);
    }
    return unused;
}

static void start_detached(int count, void *(*routine)(void *))
{
    pthread_t thread;

    for (int i = 0; i < count; i++) {
        CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
        pthread_detach(thread);
    }
}

static void run_team(int size, void *(*routine)(void *))
{
    pthread_t threads[MOST_THREADS];
    int indexes[MOST_THREADS];

    for (int i = 0; i < size; i++) {
        indexes[i] = i;
        CHECK(pthread_create(&threads[i], NULL, routine, &indexes[i]) == 0);
    }
    for (int i = 0; i < size; i++)
        pthread_join(threads[i], NULL);
}

/* The remedy gives the pool the preparing too. */
static void feed_pool(void)
{
    start_detached(2, pool_thread);
    for (int round = 0; round < (is_fixed ? 6 : 3); round++) {
        if (!is_fixed)
            prepare(80);
        CHECK(sem_post(&jobs) == 0 && sem_post(&jobs) == 0);
        CHECK(sem_wait(&done) == 0 && sem_wait(&done) == 0);
    }
}

NAMED void serve(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        poll(NULL, 0, 10);
        BURN(100 * US);
    }
}

int main(int argc, char **argv)
{
    read_mode(argc, argv);
    CHECK(pipe(pipe_ends) == 0 && sem_init(&jobs, 0, 0) == 0 && sem_init(&done, 0, 0) == 0);
    CHECK(pthread_barrier_init(&barrier, NULL, 2) == 0 && pthread_spin_init(&spin_lock, 0) == 0);
    start_detached(is("io"), feeder);
    start_detached(is("pool") || is("server") ? POOL : 0, pool_thread);
    if (is("serial") && !is_fixed)
        prepare(250);
    if (is("pause"))
        run_team(1, await_flag);
    else if (is("server"))
        serve();
    else if (is("serial_pool"))
        feed_pool();
    else if (is("crowded") || is("brief"))
        run_team(is("brief") ? MOST_THREADS : POOL, worker);
    else if (is("uneven") || is("pool") || is("serial"))
        run_team(2, worker);
    else if (is("tight") || is("spin_lock"))
        run_team(2, is("tight") ? count_events : spin_on_table);
    else
        run_team(2, updater);
    return 0;
}
