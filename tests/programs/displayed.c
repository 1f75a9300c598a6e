/* Known figures for gprofng's views: `spin` runs under two callers, one of them in a second
 * thread; `allocate` makes 3 blocks of 100 bytes, which leak, and one of 5000; `emit` writes 7
 * times 10 bytes. */
#include "burn.h"
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile block;

NAMED void spin(int milliseconds)
{
    BURN(milliseconds * MS);
}

NAMED void *worker(void *unused)
{
    spin(120);
    KEEP_FRAME();
    return unused;
}

NAMED void allocate(void)
{
    for (int i = 0; i < 3; i++)
        block = malloc(100);
    block = malloc(5000);
    free(block);
    KEEP_FRAME();
}

NAMED int emit(void)
{
    int file = open("=a \"b\".txt", O_WRONLY | O_CREAT, 0600);

    for (int i = 0; i < 7; i++)
        if (write(file, "0123456789", 10) != 10)
            return 1;
    return close(file);
}

int main(void)
{
    pthread_t thread;

    spin(60);
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    allocate();
    return emit() != 0;
}
