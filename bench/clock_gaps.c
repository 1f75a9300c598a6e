/* Reads the clock under a stack of 35 frames for argv[1] seconds, and prints the share of that
 * time which it lost in gaps of over 1 us. A profiler's interrupts and handlers are such gaps, so
 * this shows a slowdown of 1% on a machine whose run times vary by 20%. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Besides descend's: _start, two of libc's, main, watch_clock, clock_gettime and the vDSO's. */
enum { FRAMES = 35, OTHER_FRAMES = 7, GAP_NS = 1000 };

static int64_t now_ns(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

__attribute__((noinline)) static double watch_clock(int64_t duration_ns)
{
    const int64_t start = now_ns();
    int64_t last = start, lost = 0;

    while (last - start < duration_ns) {
        int64_t now = now_ns();
        if (now - last > GAP_NS)
            lost += now - last;
        last = now;
    }
    return (double)lost / (double)(last - start);
}

__attribute__((noinline)) static double descend(int frames, int64_t duration_ns)
{
    /* Being volatile keeps the call from becoming a jump. */
    volatile double lost = frames > 1 ? descend(frames - 1, duration_ns) : watch_clock(duration_ns);

    return lost;
}

int main(int argc, char **argv)
{
    double seconds = argc == 2 ? atof(argv[1]) : 0;

    if (!(seconds >= 1e-6 && seconds <= 1e6)) {
        fputs("usage: clock_gaps SECONDS\n", stderr);
        return 2;
    }
    printf("lost %.6f\n", descend(FRAMES - OTHER_FRAMES, (int64_t)(seconds * 1e9)));
    return 0;
}
