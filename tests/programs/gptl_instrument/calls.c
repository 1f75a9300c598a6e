/* Static, inlined, recursive and like-named functions, and frames of changing size. */
#include <errno.h>
#include <stdlib.h>

void other_file(void);

static volatile int sink;

static inline __attribute__((always_inline)) void inlined(void)
{
    sink++;
}

static void twin(void)
{
    sink++;
}

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__attribute__((noinline)) static void descend(int depth)
{
    volatile char grown[depth + 1];

    grown[depth] = 1;
    inlined();
    if (depth)
        descend(depth - 1);
    sink += grown[depth];
}

void subject(void)
{
    errno = EDOM;
    twin();
    other_file();
    sink = fibonacci(10);
    descend(999);
    if (errno != EDOM)
        abort();
}
