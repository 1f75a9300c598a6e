/* OpenMP that comes too often to be timed in full, and locks: `hot NAME`. */
#include "../burn.h"

#include <omp.h>
#include <string.h>
#include <unistd.h>

/* A team of one is quick on a busy machine too. Of 200000 instances, 4 nap for 0.05 s. Prints the
 * seconds that those took, and the seconds of all the rest. */
NAMED void rare_long(void)
{
    double start = omp_get_wtime(), long_s = 0;

    for (int i = 1; i <= 200000; i++) {
#pragma omp parallel num_threads(1)
        if (i % 49999 == 0) {
            long_s -= omp_get_wtime();
            usleep(50000);
            long_s += omp_get_wtime();
        }
    }
    printf("%f %f\n", long_s, omp_get_wtime() - start - long_s);
}

/* 10000 instances, then one with 10000 barriers. In each, thread 1 naps twice for 0.05 s. */
NAMED void tiny(void)
{
    for (int i = 1; i <= 10000; i++) {
#pragma omp parallel num_threads(2)
        if (i % 4999 == 0 && omp_get_thread_num() == 1)
            usleep(50000);
    }
#pragma omp parallel num_threads(2)
    for (int i = 1; i <= 10000; i++) {
        if (i % 4999 == 0 && omp_get_thread_num() == 1)
            usleep(50000);
#pragma omp barrier
    }
    KEEP_FRAME();
}

static omp_lock_t lock;
static _Atomic int stage;

static void reach(int wanted)
{
    while (stage < wanted)
        usleep(200);
}

static void linger(void)
{
    reach(++stage + 1);
    usleep(100000);
}

NAMED void hold_critical(void)
{
#pragma omp critical
    linger();
    KEEP_FRAME();
}

NAMED void want_critical(void)
{
    reach(1);
    stage++;
#pragma omp critical
    KEEP_FRAME();
    KEEP_FRAME();
}

NAMED void hold_lock(void)
{
    omp_set_lock(&lock);
    linger();
    omp_unset_lock(&lock);
    KEEP_FRAME();
}

NAMED void try_lock(void)
{
    reach(3);
    CHECK(!omp_test_lock(&lock));
    usleep(50000);
    KEEP_FRAME();
}

NAMED void want_lock(void)
{
    stage++;
    omp_set_lock(&lock);
    omp_unset_lock(&lock);
    KEEP_FRAME();
}

/* Each want_ function waits 0.1 s for its hold_ function. */
NAMED void locks(void)
{
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        hold_critical();
        hold_lock();
    } else {
        want_critical();
        try_lock();
        want_lock();
    }
    KEEP_FRAME();
}

int main(int count, char **words)
{
    CHECK(count == 2);
    (strcmp(words[1], "locks") == 0 ? locks : strcmp(words[1], "tiny") == 0 ? tiny : rare_long)();
    return 0;
}
