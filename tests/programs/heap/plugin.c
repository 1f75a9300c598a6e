/* Built with two values of NAME, it gives two libraries with the same code at the same places. */
#include <stdlib.h>

static void *volatile kept;

static __attribute__((noipa)) void NAME(void)
{
    kept = malloc(40);
}

void enter(void)
{
    NAME();
    kept = NULL;
}
