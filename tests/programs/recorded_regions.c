/* Regions with known times, for `sonde record`. The argument chooses the scene. */
#include "burn.h"

#include <pthread.h>
#include <signal.h>
#include <sonde.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

NAMED static void in_setup(void)
{
    BURN(100 * MS);
}

NAMED static void in_solve(int64_t ns)
{
    BURN(ns);
}

static void *work(void *share)
{
    SONDE_SCOPE("work");
    for (int i = 0; i < 4; i++) {
        SONDE_SCOPE("solve");
        in_solve((intptr_t)share * 15 * MS);
    }
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[3];

    sonde_begin("setup");
    in_setup();
    sonde_end("setup");
    for (intptr_t i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)(i + 1)) == 0);
    sonde_begin("join");
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    sonde_end("join");
}

static void call(const char *name, int times)
{
    while (times--) {
        sonde_begin(name);
        sonde_end(name);
    }
}

static void run_fork(void)
{
    SONDE_SCOPE("outer");
    call("step", 5);
    if (fork() == 0) {
        call("step", 2);
        return;
    }
    wait(NULL);
}

/* It sleeps before the end, so that no sample tells when that came. */
static void end_inside(const char *how)
{
    sonde_begin("outer");
    call("step", 3);
    sonde_begin("stuck");
    usleep(200000);
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "exec") == 0)
        execlp("sleep", "sleep", "0.3", NULL);
    exit(0);
}

static void slip(void)
{
    sonde_end("stray\033[2J");
    for (int i = 0; i < 2; i++) {
        sonde_begin("outer");
        sonde_begin("forgotten");
        usleep(10000);
        sonde_end("outer");
    }
    usleep(100000);
}

int main(int count, char **words)
{
    CHECK(count > 1);
    if (strcmp(words[1], "threads") == 0)
        run_threads();
    else if (strcmp(words[1], "fork") == 0)
        run_fork();
    else if (strcmp(words[1], "slips") == 0)
        slip();
    else if (strcmp(words[1], "names") == 0)
        for (int i = 2; i < count; i++)
            call(words[i], 1);
    else if (strcmp(words[1], "deep") == 0)
        for (int i = 0; i < 50000; i++)
            sonde_begin("level");
    else
        end_inside(words[1]);
    return 0;
}
