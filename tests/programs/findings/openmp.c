/* Faults of OpenMP programs, on two threads. */
#include "modes.h"

#include <omp.h>
#include <unistd.h>

NAMED void compute(int ms)
{
    BURN(ms * MS);
}

NAMED void add_up(void)
{
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 60; i++) {
        if (is_fixed)
            compute(5);
#pragma omp critical /* the critical section */
        compute(is_fixed ? 0 : 5);
    }
}

NAMED void add_up_with_lock(void)
{
    omp_lock_t lock;

    omp_init_lock(&lock);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 60; i++) {
        if (is_fixed)
            compute(5);
        omp_set_lock(&lock); /* the lock's call */
        compute(is_fixed ? 0 : 5);
        omp_unset_lock(&lock);
    }
}

NAMED void share(int first_ms, int second_ms)
{
#pragma omp parallel num_threads(2) /* the directive */
    compute(omp_get_thread_num() ? second_ms : first_ms);
    KEEP_FRAME();
}

NAMED void prepare(void)
{
    compute(12); /* the serial call */
    KEEP_FRAME();
}

NAMED void divide(int depth)
{
    if (!depth) {
        compute(5);
        return;
    }
#pragma omp task
    divide(depth - 1);
#pragma omp task
    divide(depth - 1);
#pragma omp taskwait
}

static void step(void)
{
    if (is("serial") && !is_fixed)
        prepare();
    if (is("serial"))
        share(is_fixed ? 10 : 4, is_fixed ? 10 : 4);
    if (is("uneven"))
        share(is_fixed ? 8 : 14, is_fixed ? 8 : 2);
    if (is("idle")) {
        share(1, 1);
        usleep(30000);
    }
}

int main(int argc, char **argv)
{
    read_mode(argc, argv);
    if (is("critical"))
        add_up();
    if (is("lock"))
        add_up_with_lock();
    if (is("tasks")) {
#pragma omp parallel num_threads(2)
#pragma omp single
        divide(6);
    }
    for (int i = 0; i < 20; i++)
        step();
    return 0;
}
