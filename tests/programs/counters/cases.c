/* Counts known work through sonde.h: cases CASE [EVENTS]. Prints "NAME SOURCE VALUE" lines. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sonde.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST = 64, PAGES = 2000, PAGE = 4096, SLEEPS = 20, BLOCKS = 100, BURN_NS = 40000000 };

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static struct sonde_counters *counters;
static int64_t values[MOST];

static void open_counters(const char *events)
{
    char error[1024];

    errno = EDOM;
    int result = sonde_counters_open(events, &counters, error, sizeof error);
    CHECK(errno == EDOM);
    if (result != 0) {
        printf("%s %s\n", strerrorname_np(-result), error);
        exit(3);
    }
}

static void *print(void *unused)
{
    struct sonde_event event;

    CHECK(sonde_counters_read(counters, values, MOST) == 0);
    for (size_t i = 0; sonde_counters_event(counters, i, &event, sizeof event) == 0; i++)
        printf("%s %s %lld\n", event.name, event.source, (long long)values[i]);
    return unused;
}

static long long cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Half of the faults happen inside system calls. */
static void *work(void *unused)
{
    long long end = cpu_ns() + BURN_NS;
    char *pages =
        mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int zero = open("/dev/zero", O_RDWR);

    madvise(pages, PAGES * PAGE, MADV_NOHUGEPAGE);
    for (int i = 0; i < PAGES; i += 2) {
        pages[i * PAGE] = 1;
        CHECK(read(zero, pages + (i + 1) * PAGE, 3) == 3);
    }
    for (int i = 0; i < BLOCKS; i++)
        CHECK(write(zero, pages, PAGE) == PAGE && sonde_counters_read(counters, values, MOST) == 0);
    for (int i = 0; i < SLEEPS; i++)
        usleep(1000);
    while (cpu_ns() < end)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    return unused;
}

static void on_another_thread(void *(*job)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, job, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void across_fork(void)
{
    int status;

    if (_Fork() == 0) {
        CHECK(sonde_counters_read(counters, values, MOST) == -ESTALE);
        CHECK(sonde_counters_reset(counters) == 0);
        work(NULL);
        print(NULL);
        sonde_counters_close(counters);
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    work(NULL);
}

/* Any open would fail, and the counters must work all the same. */
static void without_descriptors(const char *events)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
    open_counters(events); /* loads what it needs */
    sonde_counters_close(counters);
    while (dup(1) >= 0)
        continue;
    open_counters(events);
    for (int number = 3; number < 32; number++)
        CHECK(dup2(1, number) == number);
    on_another_thread(print);
    exit(0);
}

static void move_to(int cpu)
{
    cpu_set_t only = {0};

    CPU_SET(cpu, &only);
    CHECK(sched_setaffinity(0, sizeof only, &only) == 0);
}

static void move_between_cpus(int moves)
{
    cpu_set_t allowed;
    int cpus[2], found = 0;

    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    for (int cpu = 0; found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[found++] = cpu;
    move_to(cpus[0]);
    CHECK(sonde_counters_reset(counters) == 0);
    for (int move = 1; move <= moves; move++)
        move_to(cpus[move % 2]);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    if (strcmp(argv[1], "no-descriptors") == 0)
        without_descriptors(argv[2]);
    open_counters(argv[2]);
    CHECK(sonde_counters_read(counters, values, 0) == -ERANGE);
    if (strcmp(argv[1], "fork") == 0)
        across_fork();
    else if (strcmp(argv[1], "moves") == 0)
        move_between_cpus(1000);
    else if (strcmp(argv[1], "other-works") == 0)
        on_another_thread(work);
    else
        work(NULL);
    if (strcmp(argv[1], "reset") == 0)
        CHECK(sonde_counters_reset(counters) == 0);
    if (strcmp(argv[1], "other-reads") == 0)
        on_another_thread(print);
    else
        print(NULL);
    sonde_counters_close(counters);
    return 0;
}
