/* Memory that is given back and touched again, and a scalar loop. */
#include "modes.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 20, PAGE = 4096, PART = 4 << 20, BLOCK = 10 * PART, VALUES = 2048 };

#define TOUCH(block, first, parts)                                                     \
    for (long i = (long)(first)*PART; i < (long)((first) + (parts)) * PART; i += PAGE) \
    (block)[i] = 1

/* It has seven tenths of the faults, but a tenth on each line. */
NAMED void fill(volatile char *block)
{
    TOUCH(block, 0, 1);
    TOUCH(block, 1, 1);
    TOUCH(block, 2, 1);
    TOUCH(block, 3, 1);
    TOUCH(block, 4, 1);
    TOUCH(block, 5, 1);
    TOUCH(block, 6, 1);
}

NAMED void fill_rest(volatile char *block)
{
    TOUCH(block, 7, 3);
}

NAMED void use_blocks(int rounds, int frees_each)
{
    char *block = NULL;

    for (int round = 0; round < rounds; round++) {
        if (!block || !is_fixed)
            CHECK((block = malloc(BLOCK)) != NULL);
        fill(block);
        fill_rest(block);
        if (frees_each && !is_fixed)
            free(block); /* the release */
    }
}

static void allocate_in_children(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        if (fork() == 0) {
            use_blocks(1, 1);
            exit(0);
        }
        CHECK(wait(NULL) > 0);
    }
}

NAMED void scale(double *restrict to, const double *restrict from)
{
    for (int i = 0; i < VALUES; i++)
        to[i] = to[i] * 0.5 + from[i];
}

static void run_loop(void)
{
    static double to[VALUES], from[VALUES];

    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < 250 * MS)
        for (int i = 0; i < 1000; i++)
            scale(to, from);
}

int main(int argc, char **argv)
{
    read_mode(argc, argv);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    if (is("loop"))
        run_loop();
    else if (is("children"))
        allocate_in_children();
    else
        use_blocks(is("churn") ? ROUNDS : 4, is("churn"));
    return 0;
}
