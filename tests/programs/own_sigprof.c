/* Runs its own 100 Hz SIGPROF timer, then switches it off and restores the default
 * action. It must get its own ticks, no others, and survive the second half.
 * A right profile shows with_own_timer and after_own_timer at 50 % each. */
#include "burn.h"
#include <signal.h>
#include <sys/time.h>

/* Linux's id for the clock that ITIMER_PROF follows. It moves at the scheduler's ticks, so on a
 * crowded core it lags far behind the CPU time. */
#define PROFILING_CLOCK ((clockid_t)-8)

static volatile sig_atomic_t ticks;

static void on_tick(int signal)
{
    (void)signal;
    ticks++;
}

NAMED void with_own_timer(void)
{
    BURN(500 * MS);
}
NAMED void after_own_timer(void)
{
    BURN(500 * MS);
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART}, before;
    struct itimerval on = {{0, 10000}, {0, 10000}}, off = {{0, 0}, {0, 0}};

    setvbuf(stdout, NULL, _IONBF, 0);
    CHECK(sigaction(SIGPROF, &action, &before) == 0);
    printf("earlier action: %s\n", before.sa_handler == SIG_DFL ? "default" : "not default");
    int64_t start = clock_ns(PROFILING_CLOCK);
    CHECK(setitimer(ITIMER_PROF, &on, NULL) == 0);
    with_own_timer();
    CHECK(setitimer(ITIMER_PROF, &off, NULL) == 0);

    int due = (int)((clock_ns(PROFILING_CLOCK) - start) / (10 * MS));
    int plausible = abs(ticks - due) <= 2 + due / 4;
    fprintf(stderr, "%d ticks of %d\n", (int)ticks, due);
    printf("ticks: %s\n", plausible ? "as due" : "not as due");

    signal(SIGPROF, SIG_DFL);
    after_own_timer();
    puts("done");
    return !plausible;
}
