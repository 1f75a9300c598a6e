/* findings MODE: a planted fault, or its healthy twin. */
#include "burn.h"
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { ROUNDS = 20, MOST_THREADS = 8, BLOCK = 40 << 20, VALUES = 2048 };

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t jobs;
static int pipe_ends[2];
static const char *mode;

static int is(const char *name)
{
    return strcmp(mode, name) == 0;
}

NAMED void update_table(void)
{
    char byte;

    pthread_mutex_lock(&table_lock);
    if (is("sleep"))
        usleep(5000);
    if (is("io"))
        CHECK(read(pipe_ends[0], &byte, 1) == 1);
    if (is("contended"))
        BURN(5 * MS);
    pthread_mutex_unlock(&table_lock);
    if (is("unlocked_sleep"))
        usleep(5000);
}

static void *updater(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        update_table();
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

static void *worker(void *index)
{
    BURN((is("crowded") || (is("uneven") && *(int *)index) ? 40 : 250) * MS);
    return NULL;
}

static void *pool_thread(void *unused)
{
    sem_wait(&jobs);
    return unused;
}

static void start_detached(void *(*routine)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    pthread_detach(thread);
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

NAMED void fill(char *block)
{
    for (int i = 0; i < BLOCK; i += 4096)
        block[i] = 1;
}

NAMED void use_blocks(void)
{
    char *blocks[ROUNDS];
    int count = is("churn") ? ROUNDS : 4;

    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    for (int i = 0; i < count; i++) {
        CHECK((blocks[i] = malloc(BLOCK)) != NULL);
        fill(blocks[i]);
        if (is("churn"))
            free(blocks[i]);
    }
    for (int i = 0; i < count && !is("churn"); i++)
        free(blocks[i]);
}

NAMED void scale(double *restrict to, const double *restrict from)
{
    for (int i = 0; i < VALUES; i++)
        to[i] = to[i] * 0.5 + from[i];
}

static void run_loop(void)
{
    static double to[VALUES], from[VALUES];

    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < 250 * MS)
        for (int i = 0; i < 1000; i++)
            scale(to, from);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && pipe(pipe_ends) == 0 && sem_init(&jobs, 0, 0) == 0);
    mode = argv[1];
    if (is("io"))
        start_detached(feeder);
    for (int i = 0; i < MOST_THREADS && is("pool"); i++)
        start_detached(pool_thread);
    if (is("churn") || is("allocate_once"))
        use_blocks();
    else if (is("loop"))
        run_loop();
    else if (is("crowded"))
        run_team(MOST_THREADS, worker);
    else if (is("uneven") || is("pool"))
        run_team(2, worker);
    else
        run_team(is("contended") ? 4 : 2, updater);
    return 0;
}
