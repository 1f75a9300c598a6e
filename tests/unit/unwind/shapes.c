#include "shapes.h"

#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef EXTRA_BYTES
#define EXTRA_BYTES 0
#endif

static callback *visitor;
static volatile int five = 5;

NAMED static void small(void)
{
    char local[24 + EXTRA_BYTES];

    visitor();
    KEEP(local);
}

NAMED static void saves_all(void)
{
    __asm__ volatile("mov $-1, %%rbx; mov $-1, %%r12; mov $-1, %%r15"
                     :
                     :
                     : "rbx", "r12", "r13", "r14", "r15");
    small();
    KEEP(0);
}

NAMED static void huge(void)
{
    char local[300000];

    saves_all();
    KEEP(local);
}

NAMED static void variable(int size)
{
    char *local = alloca(size * 100UL);

    huge();
    KEEP(local);
}

NAMED static void aligned(void)
{
    _Alignas(256) char local[256];

    variable(five);
    KEEP(local);
}

/* GCC finds this frame through a pointer that it saves, which takes a DWARF expression. */
NAMED static void aligned_and_variable(int size, ...)
{
    _Alignas(64) char local[64];
    char *more = alloca(size);
    va_list rest;

    va_start(rest, size);
    KEEP(va_arg(rest, int));
    aligned();
    va_end(rest);
    KEEP(local);
    KEEP(more);
}

NAMED static int recursive(int depth)
{
    if (depth == 0) {
        aligned_and_variable(five, 1, 2, 3, 4, 5, 6, 7, 8);
        return 0;
    }

    int below = recursive(depth - 1);

    KEEP(below);
    return below + 1;
}

static int compare(const void *left, const void *right)
{
    small();
    return *(const int *)left - *(const int *)right;
}

/* The PLT, lazy binding, a call back from libc, and the vDSO. */
NAMED static void through_libraries(void)
{
    int numbers[] = {3, 1, 2};
    struct timespec now;
    char text[32];

    qsort(numbers, 3, sizeof *numbers, compare);
    clock_gettime(CLOCK_MONOTONIC, &now);
    snprintf(text, sizeof text, "%d %g", five, five / 3.0);
    KEEP(text);
}

NAMED static void many_exits(int which)
{
    if (which > 100)
        abort();
    for (int i = 0; i < which; i++) {
        if (i == 3) {
            small();
            return;
        }
        KEEP(i);
    }
    variable(which + 1);
}

void run(callback *visit)
{
    visitor = visit;
    recursive(five);
    through_libraries();
    for (int i = 0; i < five; i += 2)
        many_exits(i);
    KEEP(0);
}
