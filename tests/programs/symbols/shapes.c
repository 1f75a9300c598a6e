/* With other.c: inlined calls, clones, cold parts, aliases and statics of one name. */
#include "shapes.h"

#include <stdio.h>
#include <stdlib.h>

volatile unsigned long sink;

static inline __attribute__((always_inline)) void middle(unsigned long value)
{
    innermost(value); /* @middle */
}

__attribute__((noinline)) void outer(unsigned long count)
{
    for (unsigned long i = 0; i < count; i++) {
        middle(i);  /* @outer */
        wrapper(i); /* @wrapper */
    }
}

static __attribute__((noinline)) void twin(unsigned long count)
{
    while (count--)
        sink += 3;
}

static __attribute__((noinline)) void cloned(unsigned long count, int step)
{
    while (count--)
        sink += step;
}

__attribute__((noinline, cold)) void complain(unsigned long count)
{
    fprintf(stderr, "%lu\n", count);
}

__attribute__((noinline)) void has_cold_part(unsigned long count)
{
    if (count == 12345) {
        complain(count);
        complain(sink);
        abort();
    }
    sink -= count;
}

__attribute__((noinline)) void __internal_name(unsigned long count)
{
    sink |= count;
}
void public_name(unsigned long count) __attribute__((weak, alias("__internal_name")));

int main(int count, char **words)
{
    unsigned long rounds = count > 1 ? strtoul(words[1], NULL, 10) : 1;

    outer(rounds);
    twin(rounds);
    cloned(rounds, 5);
    cloned(rounds / 2, 5);
    has_cold_part(rounds);
    public_name(rounds);
    other(rounds);
    return puts("done") < 0;
}
