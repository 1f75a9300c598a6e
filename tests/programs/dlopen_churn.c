/* Threads load and unload system libraries, list the loaded ones and allocate
 * memory for one second, so the loader's and allocator's locks are often held.
 * A right profile shows the time under load_loop, list_loop and alloc_loop. */
#define _GNU_SOURCE
#include "burn.h"
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static atomic_int stop;

NAMED void *load_loop(void *library)
{
    while (!stop) {
        void *handle = dlopen(library, RTLD_NOW);
        CHECK(handle != NULL);
        CHECK(dlclose(handle) == 0);
    }
    return NULL;
}

static int count_object(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)info;
    (void)size;
    ++*(int *)count;
    return 0;
}

NAMED void *list_loop(void *unused)
{
    while (!stop) {
        int count = 0;
        dl_iterate_phdr(count_object, &count);
        CHECK(count > 0);
    }
    return unused;
}

NAMED void *alloc_loop(void *unused)
{
    char *blocks[64] = {0};
    for (unsigned n = 0; !stop; n++) {
        char **block = &blocks[n % 64];
        free(*block);
        *block = malloc(64 + n * 7919 % 50000);
        CHECK(*block != NULL);
        memset(*block, 1, 64);
    }
    for (int i = 0; i < 64; i++)
        free(blocks[i]);
    return unused;
}

int main(void)
{
    static const struct {
        void *(*run)(void *);
        char *argument;
    } jobs[] = {
        {load_loop, "libm.so.6"},    {load_loop, "libresolv.so.2"},
        {load_loop, "libutil.so.1"}, {list_loop, NULL},
        {alloc_loop, NULL},          {alloc_loop, NULL},
    };
    enum { JOBS = sizeof jobs / sizeof *jobs };
    pthread_t threads[JOBS];
    struct timespec left = {1, 0};

    for (int i = 0; i < JOBS; i++)
        CHECK(pthread_create(&threads[i], NULL, jobs[i].run, jobs[i].argument) == 0);
    while (nanosleep(&left, &left) != 0)
        continue;
    stop = 1;
    for (int i = 0; i < JOBS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    puts("done");
    return 0;
}
