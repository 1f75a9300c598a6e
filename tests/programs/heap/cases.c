/* Allocations with known answers. The first argument names the case. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define CHECK(condition) ((condition) ? (void)0 : (puts(#condition), exit(1)))

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2;

static APART void leak(size_t size)
{
    kept = malloc(size);
}

static APART void churn(int count, size_t size)
{
    for (int i = 0; i < count; i++)
        free(kept = malloc(size));
}

static APART void every_call(void)
{
    void *block;

    kept = calloc(3, 7);
    kept = realloc(NULL, 22);
    kept = reallocarray(NULL, 23, 1);
    CHECK(posix_memalign(&block, 256, 24) == 0 && (uintptr_t)block % 256 == 0);
    CHECK((uintptr_t)(kept = aligned_alloc(128, 128)) % 128 == 0);
    CHECK((uintptr_t)(kept = memalign(512, 26)) % 512 == 0);
    CHECK((uintptr_t)(kept = valloc(27)) % 4096 == 0);
    CHECK((uintptr_t)(kept = pvalloc(28)) % 4096 == 0);
    kept = strdup("twenty-eight characters long");
    kept = malloc(0);
}

static APART void failures(void)
{
    void *block = malloc(100), *other;

    CHECK(!malloc(too_much) && errno == ENOMEM);
    CHECK(!calloc(too_much, 4));
    CHECK(!realloc(kept = block, too_much));
    CHECK(!reallocarray(kept, too_much + 1, 2));
    CHECK(posix_memalign(&other, 3, 8) == EINVAL);
    errno = EDOM;
    block = realloc(kept, 5000);
    printf("%zu\n", malloc_usable_size(block));
    CHECK(!realloc(block, 0));
    errno = EDOM;
    churn(1, 10);
    CHECK(errno == EDOM);
}

enum { WORKERS = 4, HELD = 500 };
static pthread_barrier_t barrier;
static void *blocks[WORKERS][HELD];

/* All hold their blocks at once, and each frees its neighbour's. */
static APART void *hold(void *number)
{
    pthread_setname_np(pthread_self(), number ? "other" : "first");
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < HELD; i++)
            blocks[(size_t)number][i] = malloc(1000);
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < HELD; i++)
            free(blocks[((size_t)number + 1) % WORKERS][i]);
        pthread_barrier_wait(&barrier);
    }
    churn(20000, 64);
    return NULL;
}

static void threads(void)
{
    pthread_t ids[WORKERS];

    pthread_barrier_init(&barrier, NULL, WORKERS);
    for (size_t i = 0; i < WORKERS; i++)
        pthread_create(&ids[i], NULL, hold, (void *)i);
    for (size_t i = 0; i < WORKERS; i++)
        pthread_join(ids[i], NULL);
}

static APART void forks(char *program)
{
    void *inherited = kept = malloc(7000);

    if (fork() == 0) {
        free(inherited);
        leak(11);
        execl(program, program, "killed", NULL);
    }
    wait(NULL);
}

/* Its frame's size varies, so its callers' stale return addresses stay where they were. */
static APART void padded(size_t bytes)
{
    volatile char *pad = __builtin_alloca(bytes);

    pad[0] = 0;
    leak(1);
    pad[0] = 1;
}

static APART void inner(void)
{
    padded(1024);
    kept = NULL;
}

/* For some padding, leak has the same stack pointer as under inner. */
static APART void stale(void)
{
    for (size_t bytes = 1024; bytes < 1024 + 16 * 16; bytes += 16) {
        inner();
        padded(bytes);
    }
}

/* Each of 2^depth stacks allocates once. */
static APART void branch(int depth)
{
    if (depth == 0) {
        churn(1, 8);
        return;
    }
    branch(depth - 1);
    branch(depth - 1);
    kept = NULL;
}

static APART void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        churn(3, 5);
    kept = NULL;
}

static APART void on_signal(int number)
{
    leak(number);
    kept = NULL;
}

static APART void plugins(char **paths)
{
    for (; *paths; paths++) {
        void *plugin = dlopen(*paths, RTLD_NOW);

        ((void (*)(void))dlsym(plugin, "enter"))();
        dlclose(plugin);
    }
}

int main(int count, char **words)
{
    const char *name = words[count > 1];

    if (strcmp(name, "calls") == 0) {
        every_call();
        failures();
    } else if (strcmp(name, "threads") == 0) {
        threads();
    } else if (strcmp(name, "forks") == 0) {
        forks(words[0]);
    } else if (strcmp(name, "killed") == 0) {
        churn(1000, 300);
        leak(77);
        raise(SIGKILL);
    } else if (strcmp(name, "stacks") == 0) {
        stale();
        descend(1000);
        signal(SIGUSR1, on_signal);
        raise(SIGUSR1);
    } else if (strcmp(name, "many") == 0) {
        branch(15);
    } else {
        plugins(words + 1);
    }
    return 0;
}
