/* Shared by the programs here: spend a measured amount of thread CPU time, so
 * that the shares a profile should show hold on a busy machine too. */
#ifndef BURN_H
#define BURN_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A function that keeps its own name: not inlined, cloned or merged. */
#ifdef __clang__
#define NAMED __attribute__((noinline))
#else
#define NAMED __attribute__((noipa))
#endif

/* Placed after a call, stops it from becoming a jump that drops the caller. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

#define CHECK(condition)                                                            \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                                \
        }                                                                           \
    } while (0)

#define US 1000LL
#define MS 1000000LL

/* -DHASTE=N makes a program N times shorter, for tests that do not judge its times. */
#ifndef HASTE
#define HASTE 1
#endif

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec * 1000 * MS + t.tv_nsec;
}

/* Macros rather than functions, so the time belongs to the function using
 * them. One round of SPIN takes one to three nanoseconds. */
#define SPIN(rounds)                                \
    do {                                            \
        uint64_t x_ = 1;                            \
        for (int64_t n_ = (rounds); n_ > 0; n_--) { \
            x_ = x_ * 6364136223846793005ULL + 1;   \
            __asm__ volatile("" : "+r"(x_));        \
        }                                           \
    } while (0)

/* Uses `ns` of this thread's CPU time, reading the clock about every 200 us. */
#define BURN(ns)                                                  \
    do {                                                          \
        int64_t left_ = (ns) / HASTE;                             \
        int64_t end_ = clock_ns(CLOCK_THREAD_CPUTIME_ID) + left_; \
        while (left_ > 0) {                                       \
            SPIN(left_ < 450 * US ? left_ / 3 + 1000 : 150000);   \
            left_ = end_ - clock_ns(CLOCK_THREAD_CPUTIME_ID);     \
        }                                                         \
    } while (0)

#endif
