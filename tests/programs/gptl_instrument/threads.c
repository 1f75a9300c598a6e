/* Threads that meet the same functions at once, and end from inside them. */
#include <pthread.h>

static volatile _Thread_local int sink;

static void leaf(void)
{
    sink++;
}

static void *worker(void *leaves_early)
{
    for (int i = 0; i < 1000; i++)
        leaf();
    if (leaves_early)
        pthread_exit(NULL);
    return NULL;
}

void subject(void)
{
    pthread_t threads[4];

    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, worker, i ? NULL : threads);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}
