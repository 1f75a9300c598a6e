/* Keeps 4000 threads with 64 KiB stacks alive at once under a limit of 1024 open
 * files, and opens 900 files meanwhile. Every thread and file must succeed.
 * A right profile shows 1 s in live_work, 250 us from each thread. */
#include "burn.h"
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREADS = 4000, FILES = 900, FILE_LIMIT = 1024, STACK = 64 * 1024 };

static pthread_barrier_t all_alive, may_finish;

NAMED void live_work(void)
{
    BURN(250 * US);
}

static void *worker(void *unused)
{
    pthread_barrier_wait(&all_alive);
    live_work();
    pthread_barrier_wait(&may_finish);
    return unused;
}

int main(void)
{
    static pthread_t threads[THREADS];
    struct rlimit limit;
    pthread_attr_t attr;
    int opened = 0;

    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    if (limit.rlim_cur > FILE_LIMIT) {
        limit.rlim_cur = FILE_LIMIT;
        CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    }
    pthread_barrier_init(&all_alive, NULL, THREADS + 1);
    pthread_barrier_init(&may_finish, NULL, THREADS + 1);
    pthread_attr_init(&attr);
    pthread_attr_setstacksize(&attr, STACK);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], &attr, worker, NULL) == 0);

    pthread_barrier_wait(&all_alive);
    int files[FILES];
    while (opened < FILES && (files[opened] = open("/dev/null", O_RDONLY)) >= 0)
        opened++;
    for (int i = 0; i < opened; i++)
        close(files[i]);
    pthread_barrier_wait(&may_finish);

    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    printf("%d threads, %d of %d files opened\n", THREADS, opened, FILES);
    return opened != FILES;
}
