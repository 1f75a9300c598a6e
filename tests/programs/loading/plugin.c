/* The cases of host.c. Each checks that it sees one libc: its errno, keys and environment. */
#define _GNU_SOURCE
#include "../burn.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern void *volatile dependency_block;
static void *volatile kept;

const char *whose(void)
{
    return "plugin";
}

void bind_names(void)
{
    const char *(*next)(void) = (const char *(*)(void))dlsym(RTLD_NEXT, "whose");
    const char *(*first)(void) = (const char *(*)(void))dlsym(RTLD_DEFAULT, "whose");

    CHECK(dependency_block);
    printf("%s %s %s\n", whose(), first(), next());
    fflush(stdout);
    errno = 0;
    CHECK(read(-1, &next, 1) == -1 && errno == EBADF);
}

static pthread_key_t key;
static int destroyed;

static void destroy(void *value)
{
    destroyed += value == &key ? 1 : 100;
}

NAMED static void *plugin_thread(void *unused)
{
    CHECK((isalpha)('a') && !pthread_getspecific(key));
    pthread_setspecific(key, &key);
    BURN(100 * MS);
    return unused;
}

void start_thread(void)
{
    pthread_t thread;

    CHECK(pthread_key_create(&key, destroy) == 0);
    CHECK(pthread_create(&thread, NULL, plugin_thread, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0 && destroyed == 1);
}

/* Leaks 100 blocks of 10,000 bytes; what libc allocates for it is all freed. */
void allocate(void)
{
    for (int i = 0; i < 100; i++)
        kept = malloc(10000);
    free(strdup("text"));
    fclose(fopen("/dev/null", "r"));
}

void release(void *block)
{
    free(block);
}

/* Writes 12,000 bytes to "written", and sleeps 3 times. */
void wait_and_write(void)
{
    FILE *file = fopen("written", "w");

    for (int i = 0; i < 1000; i++)
        fprintf(file, "%11d\n", i);
    fclose(file);
    for (int i = 0; i < 3; i++)
        usleep(10000);
}

static void *sleep_for_good(void *unused)
{
    for (;;)
        pause();
    return unused;
}

NAMED static void after_cancel(void)
{
    BURN(100 * MS);
}

void cancel(void)
{
    pthread_t thread;
    void *result;

    CHECK(pthread_create(&thread, NULL, sleep_for_good, NULL) == 0);
    usleep(10000);
    CHECK(pthread_cancel(thread) == 0);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    after_cancel();
}

static sem_t notified;

NAMED static void plugin_notified(union sigval value)
{
    BURN(value.sival_int * MS);
    sem_post(&notified);
}

void notify(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_value.sival_int = 100,
                             .sigev_notify_function = plugin_notified};
    timer_t timer;

    sem_init(&notified, 0, 0);
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL);
    CHECK(sem_wait(&notified) == 0);
}

NAMED static void in_child(void)
{
    BURN(100 * MS);
}

/* Runs printenv from a child, and again in the host's place. */
void execute(void)
{
    setenv("PLUGIN_WORD", "set", 1);
    if (fork() == 0) {
        in_child();
        execlp("printenv", "printenv", "PLUGIN_WORD", NULL);
    }
    wait(NULL);
    execlp("printenv", "printenv", "PLUGIN_WORD", NULL);
}
