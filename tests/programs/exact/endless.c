/* Exits while a thread is in an endless loop of one block, with a FLOP in each round. Prints the
 * rounds that it had done after half of its 100 ms. */
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static volatile long rounds;

static void *loop(void *unused)
{
    __asm__ volatile("xor %%eax, %%eax; xorps %%xmm0, %%xmm0\n"
                     "1: addsd %%xmm0, %%xmm0; inc %%rax; mov %%rax, %0; jnz 1b"
                     : "=m"(rounds)
                     :
                     : "rax", "xmm0", "cc");
    return unused;
}

static long rounds_after(clockid_t clock, long ns)
{
    struct timespec used;

    while (clock_gettime(clock, &used) == 0 && used.tv_sec == 0 && used.tv_nsec < ns)
        usleep(1000);
    return rounds;
}

int main(void)
{
    pthread_t thread;
    clockid_t clock;

    pthread_create(&thread, NULL, loop, NULL);
    pthread_getcpuclockid(thread, &clock);
    long at_half_time = rounds_after(clock, 50000000);
    rounds_after(clock, 100000000);
    printf("%ld\n", at_half_time);
    return 0;
}
