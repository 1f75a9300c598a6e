#include "shapes.h"

static __attribute__((noinline)) void twin(unsigned long count)
{
    while (count--)
        innermost(count);
}

__attribute__((noinline)) void other(unsigned long count)
{
    twin(count);
    sink++;
}
