/* Regions with known counts and nesting.
 *   pairs N    N times "step", which holds two of "inner"
 *   threads N  N threads named worker-I, each with one "task"
 *   random N   N seeded begins and ends of eight names, in any order
 *   naps N     N sleeps of 1 ms in each of two threads
 *   awkward    crossed, left open, ended by a thread's end, forked, with a strange name; then
 *              64 MB are touched, 0.2 s are burnt, and the process is killed inside "last" */
#define _GNU_SOURCE
#include "../burn.h"

#include <pthread.h>
#include <signal.h>
#include <sonde.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void pairs(long count)
{
    for (long i = 0; i < count; i++) {
        SONDE_SCOPE("step");
        for (int k = 0; k < 2; k++) {
            SONDE_SCOPE("inner");
        }
    }
}

static void *work(void *number)
{
    char name[16];

    snprintf(name, sizeof name, "worker-%d", (int)(long)number);
    pthread_setname_np(pthread_self(), name);
    SONDE_SCOPE("task");
    return NULL;
}

static void *leave_open(void *unused)
{
    sonde_begin("thread's own");
    return unused;
}

static void run_thread(void *(*routine)(void *), long number)
{
    pthread_t thread;

    pthread_create(&thread, NULL, routine, (void *)number);
    pthread_join(thread, NULL);
}

static void *nap(void *count)
{
    for (long i = 0; i < (long)count; i++)
        usleep(1000);
    return NULL;
}

static void at_random(long count)
{
    int open[8] = {0};

    srandom(7);
    for (long i = 0; i < count; i++) {
        int which = (int)(random() % 8);
        char name[] = {(char)('a' + which), 0};
        (open[which] ? sonde_end : sonde_begin)(name);
        open[which] = !open[which];
    }
}

char *volatile memory;

static __attribute__((noinline)) void burn_here(void)
{
    BURN(200000000);
}

static void awkward(void)
{
    sonde_begin("first");
    sonde_begin("second");
    sonde_end("first");
    usleep(30000);
    sonde_end("second");
    sonde_begin("caf\xe9\n\"");
    sonde_end("caf\xe9\n\"");
    run_thread(leave_open, 0);
    if (fork() == 0) {
        pairs(1);
        execlp("true", "true", NULL);
    }
    wait(NULL);
    sonde_begin("around");
    sonde_begin("last");
    memory = memset(malloc(64 << 20), 1, 64 << 20);
    burn_here();
    raise(SIGKILL);
}

int main(int count, char **words)
{
    long number = count > 2 ? atol(words[2]) : 0;

    if (strcmp(words[1], "pairs") == 0)
        pairs(number);
    else if (strcmp(words[1], "random") == 0)
        at_random(number);
    else if (strcmp(words[1], "naps") == 0)
        run_thread(nap, number), nap((void *)number);
    else if (strcmp(words[1], "awkward") == 0)
        awkward();
    else
        for (long i = 0; i < number; i++)
            run_thread(work, i);
    return 0;
}
