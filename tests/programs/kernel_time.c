/* Spends equal CPU time computing, inside read(), and taking page faults.
 * A right profile shows a third each under in_user, in_syscall and in_faults,
 * also for a user who may not observe the kernel. The argument is the number of rounds. */
#include "burn.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BYTES = 8 << 20, PAGE = 4096 };

static int64_t stretch_ns;

static int64_t cpu_now(void)
{
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

NAMED void in_user(void)
{
    BURN(stretch_ns);
}

NAMED void in_syscall(int zeros)
{
    static char buffer[BYTES];
    for (int64_t end = cpu_now() + stretch_ns; cpu_now() < end;)
        CHECK(read(zeros, buffer, sizeof buffer) > 0);
}

NAMED void in_faults(void)
{
    for (int64_t end = cpu_now() + stretch_ns; cpu_now() < end;) {
        volatile char *area =
            mmap(NULL, BYTES / 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(area != MAP_FAILED);
        for (int at = 0; at < BYTES / 8; at += PAGE)
            area[at] = 1;
        CHECK(munmap((void *)area, BYTES / 8) == 0);
    }
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 5;
    int zeros = open("/dev/zero", O_RDONLY);

    CHECK(zeros >= 0);
    stretch_ns = 500 * MS / rounds;
    for (int round = 0; round < rounds; round++) {
        in_user();
        in_syscall(zeros);
        in_faults();
    }
    puts("done");
    return 0;
}
