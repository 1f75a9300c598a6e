/* Prints 3: the sum of the thread numbers in a team of three. So does its constructor, which runs
 * while the loader holds its lock. */
#include <omp.h>
#include <stdio.h>

void run(void);

__attribute__((constructor)) void run(void)
{
    int sum = 0;

#pragma omp parallel num_threads(3)
    {
#pragma omp barrier
#pragma omp critical
        sum += omp_get_thread_num();
    }
    printf("%d\n", sum);
}
