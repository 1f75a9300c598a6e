/* What plugin.c needs. Its constructor leaks 777 bytes, and burns 50 ms in a thread. */
#include "../burn.h"

#include <pthread.h>

void *volatile dependency_block;

const char *whose(void)
{
    return "dependency";
}

NAMED static void *early_thread(void *unused)
{
    BURN(50 * MS);
    return unused;
}

__attribute__((constructor)) static void construct(void)
{
    pthread_t thread;

    dependency_block = malloc(777);
    CHECK(pthread_create(&thread, NULL, early_thread, NULL) == 0);
    pthread_join(thread, NULL);
}
