/* Prints what a stack walk costs once its rules are cached, beside glibc's backtrace(). */
#include "runtime/unwind/unwind.h"

#include <execinfo.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 7, FRAMES_A_ROUND = 400000 };

static raw_frame frames[RAW_MAX_DEPTH];
static void *addresses[RAW_MAX_DEPTH];
static struct stack_bounds stack;

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static size_t walk_with_sonde(void)
{
    return unwind_caller(stack, frames);
}

static size_t walk_with_glibc(void)
{
    return backtrace(addresses, RAW_MAX_DEPTH);
}

static void measure(const char *name, size_t (*walk)(void))
{
    size_t depth = walk(), walks = FRAMES_A_ROUND / depth;
    double best = 0;

    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_ns();

        for (size_t i = 0; i < walks; i++)
            walk();

        double each = (cpu_ns() - start) / (double)walks;

        if (round == 0 || each < best)
            best = each;
    }
    printf("%-10s %5zu frames %9.0f ns a walk %7.1f ns a frame\n", name, depth, best,
           best / (double)depth);
}

static void descend(int levels);

/* Frames of four shapes, from bare to one that saves every register. */
#define SHAPE(name, bytes, ...)                            \
    __attribute__((noinline)) static void name(int levels) \
    {                                                      \
        char local[bytes];                                 \
        descend(levels - 1);                               \
        __asm__ volatile("" : : "r"(local) : __VA_ARGS__); \
    }
SHAPE(bare, 8, "memory")
SHAPE(variable, 8 + levels % 64, "memory")
SHAPE(two_saves, 200, "rbx", "r12")
SHAPE(five_saves, 40, "rbx", "r12", "r13", "r14", "r15")

static void descend(int levels)
{
    static void (*const shapes[])(int) = {bare, variable, two_saves, five_saves};

    if (levels > 0) {
        shapes[levels % 4](levels);
        return;
    }
    measure("sonde", walk_with_sonde);
    measure("backtrace", walk_with_glibc);
}

int main(int argc, char **argv)
{
    (void)argc;
    unwind_init();
    /* The arguments lie above every frame of the main thread. */
    stack = (struct stack_bounds){(uintptr_t)argv - (4 << 20), (uintptr_t)argv};
    descend(4);
    descend(30);
    descend(1000);
    return 0;
}
