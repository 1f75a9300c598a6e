/* Counts known work through sonde.h: cases CASE [EVENTS]. Prints "NAME SOURCE VALUE" lines. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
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

/* Puts a file that reads as zeros in the place of every descriptor. */
static void with_descriptors_replaced(void)
{
    int zero = open("/dev/zero", O_RDONLY), replaced[MOST], count = 0;

    for (int number = zero + 1; number < 4096 && count < MOST; number++)
        if (fcntl(number, F_GETFD) >= 0)
            replaced[count++] = dup2(zero, number);
    CHECK(count > 0 && sonde_counters_read(counters, values, MOST) == -EBADF);
    sonde_counters_close(counters);
    while (count-- > 0)
        CHECK(close(replaced[count]) == 0);
    exit(0);
}

/* As a daemon does. Its next files must not meet the counters. */
static void with_descriptors_closed(void)
{
    int ends[2];
    char text[64] = "mine";

    closefrom(3);
    CHECK(pipe(ends) == 0 && write(ends[1], text, sizeof text) == sizeof text);
    CHECK(sonde_counters_read(counters, values, MOST) == -EBADF);
    sonde_counters_close(counters);
    CHECK(read(ends[0], text, sizeof text) == sizeof text && strcmp(text, "mine") == 0);
    exit(0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    if (strcmp(argv[1], "no-descriptors") == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
    open_counters(argv[2]);
    CHECK(sonde_counters_read(counters, values, 0) == -ERANGE);
    if (strcmp(argv[1], "replaced") == 0)
        with_descriptors_replaced();
    if (strcmp(argv[1], "closed") == 0)
        with_descriptors_closed();
    if (strcmp(argv[1], "fork") == 0)
        across_fork();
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
