/* A thread with an odd name does 30,000,000 additions in an inlined function, sleeps for 50 ms,
 * and allocates 4000 bytes in two blocks, leaking 1000. The tests know its line numbers. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void spin(void)
{
    volatile double sum = 0;
    for (int i = 0; i < 30000000; i++)
        sum = sum + 1;
}

static void *volatile block;

__attribute__((noinline)) static void allocate(void)
{
    block = malloc(3000);
    free(block);
    block = malloc(1000);
}

static void *work(void *unused)
{
    prctl(PR_SET_NAME, "#a;b c\n\xff 12");
    allocate();
    spin();
    usleep(50000);
    return unused;
}

int main(void)
{
    pthread_t thread;

    return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
}
