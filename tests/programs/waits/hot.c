/* Calls that come so often that only a sample of them is timed. */
#include "cases.h"

#include <sys/time.h>

enum { CALLS = 300000 };

static int ends[2], back[2];

NAMED void get_byte(void)
{
    CHECK(read(ends[0], (char[1]){0}, 1) == 1);
}

static void put_byte(int file)
{
    CHECK(write(file, "x", 1) == 1);
}

static void *put_byte_late(void *unused)
{
    usleep(50000);
    put_byte(ends[1]);
    return unused;
}

/* One line reads CALLS bytes, and waits 0.05 s for each of 6. Prints the seconds that those took,
 * and the seconds of all the rest of the loop. */
static void rare_long(void)
{
    int64_t long_ns = 0, start_ns = clock_ns(CLOCK_MONOTONIC);

    CHECK(pipe(ends) == 0);
    for (int i = 1; i <= CALLS; i++) {
        int is_late = i % 49999 == 0;
        pthread_t other = is_late ? start(put_byte_late, NULL) : 0;

        if (is_late)
            long_ns -= clock_ns(CLOCK_MONOTONIC);
        else
            put_byte(ends[1]);
        get_byte();
        if (is_late) {
            long_ns += clock_ns(CLOCK_MONOTONIC);
            pthread_join(other, NULL);
        }
    }
    printf("%f %f\n", long_ns * 1e-9, (clock_ns(CLOCK_MONOTONIC) - start_ns - long_ns) * 1e-9);
}

/* Every 32nd read of one line is large, as a count that chose calls would always or never find.
 * Prints the seconds of the loop, nearly all of which are in the reads. */
static void periodic(void)
{
    static char data[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

    for (int i = 0; i < 2 * CALLS; i++)
        CHECK(read(zeros, data, i % 32 ? 1 : sizeof data) > 0);
    printf("%f\n", (clock_ns(CLOCK_MONOTONIC) - start_ns) * 1e-9);
}

#define CALLER(name)      \
    NAMED void name(void) \
    {                     \
        get_byte();       \
        KEEP_FRAME();     \
    }

CALLER(usual_caller)
CALLER(stuck_caller)

static void *kill_late(void *unused)
{
    usleep(100000);
    raise(SIGKILL);
    return unused;
}

/* The last call never returns. Only its stack tells it from the others. */
static void stuck(void)
{
    CHECK(pipe(ends) == 0);
    for (int i = 0; i <= CALLS; i++) {
        if (i == CALLS) {
            start(kill_late, NULL);
            stuck_caller();
        }
        put_byte(ends[1]);
        usual_caller();
    }
}

NAMED void *answer(void *unused)
{
    while (read(back[0], (char[1]){0}, 1) == 1) {
        SPIN(5000);
        put_byte(ends[1]);
    }
    return unused;
}

/* Two threads wake each other 20000 times, and sleep only in their reads. */
static void ping_pong(void)
{
    CHECK(pipe(ends) == 0 && pipe(back) == 0);
    pthread_t other = start(answer, NULL);

    for (int i = 0; i < 20000; i++) {
        put_byte(back[1]);
        get_byte();
    }
    close(back[1]);
    pthread_join(other, NULL);
}

static int signals_file;

static void on_alarm(int number)
{
    (void)number;
    put_byte(signals_file);
}

/* Writes the file "loop", while a handler writes "signals". */
static void interrupted(void)
{
    int file = creat("loop", 0600);

    signals_file = creat("signals", 0600);
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int i = 0; i < CALLS; i++)
        CHECK(pwrite(file, "ab", 2, 0) == 2);
    alarm(0);
}

/* 300 processes read one byte each, and the last waits 0.05 s for it. */
static void flood(void)
{
    CHECK(pipe(ends) == 0);
    for (int i = 1; i <= 300; i++) {
        if (i < 300)
            put_byte(ends[1]);
        if (fork() == 0) {
            (i < 300 ? usual_caller : stuck_caller)();
            _exit(0);
        }
        if (i == 300)
            put_byte_late(NULL);
        CHECK(wait(NULL) > 0);
    }
}

MAIN(CASE(rare_long), CASE(periodic), CASE(stuck), CASE(ping_pong), CASE(interrupted), CASE(flood))
