/* Runs its own 100 Hz SIGPROF timer, then switches it off and restores the default
 * action. It must get its own ticks, no others, and survive the second half.
 * A right profile shows with_own_timer and after_own_timer at 50 % each. */
#include "burn.h"
#include <signal.h>
#include <sys/time.h>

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
    CHECK(setitimer(ITIMER_PROF, &on, NULL) == 0);
    with_own_timer();
    CHECK(setitimer(ITIMER_PROF, &off, NULL) == 0);

    int plausible = ticks >= 25 && ticks <= 75;
    fprintf(stderr, "%d ticks\n", (int)ticks);
    printf("ticks: %s\n", plausible ? "about 50" : "far from 50");

    signal(SIGPROF, SIG_DFL);
    after_own_timer();
    puts("done");
    return !plausible;
}
