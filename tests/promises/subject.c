/* What the sample results are recordings of. The first argument picks the part. */
#include <fcntl.h>
#include <pthread.h>
#include <sonde.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LENGTH = 1024 };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static int64_t steps;
double source[LENGTH];
static void *volatile block;
static volatile double outcome;

static inline double damp(double value)
{
    return value * 0.5 + 1;
}

__attribute__((noinline)) static void relax(double *values, int rounds)
{
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < LENGTH; i++)
            values[i] = damp(values[i]) + source[i];
}

/* A jump table. */
__attribute__((noinline)) static unsigned choose(unsigned state, int rounds)
{
    for (int i = 0; i < rounds; i++) {
        switch (i % 6) {
        case 0:
            state += 3;
            break;
        case 1:
            state *= 5;
            break;
        case 2:
            state ^= state >> 3;
            break;
        case 3:
            state -= (unsigned)i;
            break;
        case 4:
            state = ~state;
            break;
        default:
            state |= 16;
        }
    }
    return state;
}

static void work(int rounds)
{
    double values[LENGTH] = {0};

    relax(values, rounds);
    outcome = values[1] + choose((unsigned)rounds, rounds * 100);
}

static void *step(void *unused)
{
    SONDE_SCOPE("step");
    pthread_mutex_lock(&turn);
    sonde_begin("solve \"x\"");
    work(40000);
    steps++;
    sonde_end("solve \"x\"");
    pthread_mutex_unlock(&turn);
    return unused;
}

static void *rest(void *unused)
{
    return unused;
}

/* Sonde gets no timer for it, and reports that as a loss. */
static void run_unsampled_thread(void)
{
    pthread_t thread;

    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0});
    pthread_create(&thread, NULL, rest, NULL);
    pthread_join(thread, NULL);
}

static int run_threads(void)
{
    pthread_t other;

    sonde_publish("subject::steps", &steps, SONDE_TOTAL, "steps taken");
    pthread_create(&other, NULL, step, NULL);
    step(NULL);
    pthread_join(other, NULL);
    run_unsampled_thread();
    int file = open("out.txt", O_WRONLY | O_CREAT, 0600);
    ssize_t written = write(file, source, sizeof source);
    close(file);
    sonde_begin("caf\xe9");
    usleep(5000);
    return written > 0 ? 3 : 1;
}

static void run_team(void)
{
#pragma omp parallel for num_threads(2)
    for (int i = 1; i <= 2; i++)
        work(i * 30000);
}

static void allocate(void)
{
    for (size_t size = 100; size <= 100000; size *= 10) {
        block = malloc(size);
        free(block);
    }
    block = malloc(777);
}

int main(int count, char **words)
{
    const char *part = count > 1 ? words[1] : "";

    if (strcmp(part, "threads") == 0)
        return run_threads();
    if (strcmp(part, "team") == 0) {
        allocate();
        run_team();
    } else {
        work((int)strtol(part, NULL, 10));
    }
    return 0;
}
