/* Something for every view: two named threads and a child process, an inlined function, and one
 * function with two callers. CPU time: left 100 ms and right 200 ms, both through shared;
 * in_child 60 ms; inlined, inside holder, 60 ms. The child starts after the threads end. */
#define _GNU_SOURCE
#include "burn.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

NAMED static void shared(int64_t ns)
{
    BURN(ns);
}

NAMED static void *left(void *name)
{
    pthread_setname_np(pthread_self(), name);
    shared(100 * MS);
    return NULL;
}

NAMED static void *right(void *name)
{
    pthread_setname_np(pthread_self(), name);
    shared(200 * MS);
    return NULL;
}

static inline __attribute__((always_inline)) void inlined(void)
{
    BURN(60 * MS);
}

NAMED static void holder(void)
{
    inlined();
}

NAMED static void in_child(void)
{
    BURN(60 * MS);
}

int main(void)
{
    pthread_t threads[2];

    CHECK(pthread_create(&threads[0], NULL, left, "worker-left") == 0);
    CHECK(pthread_create(&threads[1], NULL, right, "worker-right") == 0);
    CHECK(pthread_join(threads[0], NULL) == 0 && pthread_join(threads[1], NULL) == 0);
    holder();
    pid_t child = fork();
    if (child == 0) {
        in_child();
        exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
    return 0;
}
