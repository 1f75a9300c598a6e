/* Waits with known answers. */
#include "cases.h"

#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <threads.h>

static const struct timespec pause_time = {0, 300 * MS};
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, guard = PTHREAD_MUTEX_INITIALIZER;
static struct {
    long padding;
    pthread_rwlock_t lock;
} table = {0, PTHREAD_RWLOCK_INITIALIZER};
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static mtx_t *c11_mutex;
static int word, is_set, pipes[2][2], sockets[2];

#define WAITER(name, ...)            \
    NAMED void *name(void *argument) \
    {                                \
        __VA_ARGS__;                 \
        KEEP_FRAME();                \
        return argument;             \
    }

WAITER(in_mutex, pthread_mutex_lock(&mutex))
WAITER(in_c11_mutex, mtx_lock(c11_mutex))
WAITER(in_reader, pthread_rwlock_rdlock(&table.lock))
WAITER(in_condition, pthread_mutex_lock(&guard);
       while (!is_set) pthread_cond_wait(&condition, &guard))
WAITER(in_barrier, pthread_barrier_wait(&barrier))
WAITER(in_semaphore, sem_wait(&semaphore))
WAITER(in_futex, syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL))
WAITER(in_sleep, nanosleep(&pause_time, NULL))
WAITER(in_join, pthread_join(*(pthread_t *)argument, NULL))
WAITER(in_poll, poll(NULL, 0, 300))
WAITER(in_select, pselect(0, NULL, NULL, NULL, &pause_time, NULL))
WAITER(in_epoll, epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, 300))
WAITER(in_child, waitpid(*(pid_t *)argument, NULL, 0))
WAITER(in_signal, sigtimedwait(&(sigset_t){0}, NULL, &pause_time))
WAITER(in_read, CHECK(read(pipes[0][0], (char[8]){0}, 8) == 3))
WAITER(in_fgets, CHECK(fgets((char[8]){0}, 8, fdopen(pipes[1][0], "r"))))
WAITER(in_recv, CHECK(recv(sockets[0], (char[8]){0}, 8, 0) == 3))
WAITER(in_flock, flock(open("locked", O_RDONLY), LOCK_EX))
WAITER(in_fcntl, fcntl(open("locked", O_RDWR), F_OFD_SETLKW, &(struct flock){F_WRLCK}))
WAITER(in_printf, fprintf(stderr, "%.0d", 0))
WAITER(in_unwrapped, syscall(SYS_nanosleep, &pause_time, NULL))

WAITER(take_all, pthread_mutex_lock(&mutex); mtx_lock(c11_mutex);
       pthread_rwlock_wrlock(&table.lock))

struct timed_waiter {
    const char *name;
    void *(*wait)(void *);
    void *argument;
    pthread_t thread;
    int64_t wall_ns;
};

static void *time_waiter(void *data)
{
    struct timed_waiter *waiter = data;
    int64_t start_ns = clock_ns(CLOCK_MONOTONIC);

    waiter->wait(waiter->argument);
    waiter->wall_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
    return NULL;
}

static void print_time(const struct timed_waiter *waiter)
{
    printf("%s %f\n", waiter->name, (double)waiter->wall_ns * 1e-9);
}

#define TIMED(function, data)                                     \
    {                                                             \
        .name = #function, .wait = (function), .argument = (data) \
    }

/* Each in_ function waits for about 0.3 s, in a thread of its own. Prints how long it was. */
static void every_kind(void)
{
    pid_t child = fork();
    struct timed_waiter waiters[] = {
        TIMED(in_child, &child),   TIMED(in_mutex, NULL),     TIMED(in_c11_mutex, NULL),
        TIMED(in_reader, NULL),    TIMED(in_condition, NULL), TIMED(in_barrier, NULL),
        TIMED(in_semaphore, NULL), TIMED(in_futex, NULL),     TIMED(in_poll, NULL),
        TIMED(in_select, NULL),    TIMED(in_epoll, NULL),     TIMED(in_signal, NULL),
        TIMED(in_read, NULL),      TIMED(in_fgets, NULL),     TIMED(in_recv, NULL),
        TIMED(in_flock, NULL),     TIMED(in_fcntl, NULL),     TIMED(in_printf, NULL),
        TIMED(in_unwrapped, NULL)};
    struct timed_waiter sleeper = TIMED(in_sleep, NULL), joiner = TIMED(in_join, &sleeper.thread);
    const size_t count = sizeof waiters / sizeof *waiters;

    if (child == 0)
        _exit(nanosleep(&pause_time, NULL));
    int locked = creat("locked", 0600);
    CHECK(flock(locked, LOCK_EX) == 0 && pipe(pipes[0]) == 0 && pipe(pipes[1]) == 0);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
    mtx_init(c11_mutex = malloc(sizeof *c11_mutex), mtx_plain);
    pthread_barrier_init(&barrier, NULL, 2);
    sem_init(&semaphore, 0, 0);
    CHECK(fcntl(locked, F_OFD_SETLK, &(struct flock){F_WRLCK}) == 0);
    flockfile(stderr);
    take_all(NULL);
    for (size_t i = 0; i < count; i++)
        waiters[i].thread = start(time_waiter, &waiters[i]);
    sleeper.thread = start(time_waiter, &sleeper);
    joiner.thread = start(time_waiter, &joiner);

    nanosleep(&pause_time, NULL);
    pthread_mutex_unlock(&mutex);
    funlockfile(stderr);
    mtx_unlock(c11_mutex);
    pthread_rwlock_unlock(&table.lock);
    pthread_mutex_lock(&guard);
    is_set = word = 1;
    pthread_mutex_unlock(&guard);
    pthread_cond_signal(&condition);
    sem_post(&semaphore);
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
    CHECK(write(pipes[0][1], "ab\n", 3) + write(pipes[1][1], "ab\n", 3) == 6);
    CHECK(write(sockets[1], "ab\n", 3) == 3 && close(locked) == 0);
    pthread_barrier_wait(&barrier);
    pthread_join(joiner.thread, NULL);
    print_time(&joiner);
    print_time(&sleeper);
    for (size_t i = 0; i < count; i++) {
        pthread_join(waiters[i].thread, NULL);
        print_time(&waiters[i]);
    }
}

WAITER(left_first, pthread_mutex_lock(&mutex); pthread_barrier_wait(&barrier);
       pthread_mutex_lock(&guard))
WAITER(right_first, pthread_mutex_lock(&guard); pthread_barrier_wait(&barrier);
       pthread_mutex_lock(&mutex))

/* Two threads are deadlocked and a third reads in vain, for 0.3 s. */
static void stuck_at_exit(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    CHECK(pipe(pipes[0]) == 0);
    start(left_first, NULL);
    start(right_first, NULL);
    start(in_read, NULL);
    syscall(SYS_nanosleep, &pause_time, NULL);
}

static void stuck_until_killed(void)
{
    stuck_at_exit();
    raise(SIGKILL);
}

static void stuck_in_child(void)
{
    int status;

    if (fork() == 0)
        stuck_until_killed();
    CHECK(wait(&status) > 0);
}

WAITER(crowd, BURN(60 * MS); usleep(100000))

/* Four threads on one CPU: each runs for 0.06 s, waits for the others and sleeps for 0.1 s. */
static void crowded(void)
{
    cpu_set_t one;
    pthread_t threads[4];

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    for (int i = 0; i < 4; i++)
        threads[i] = start(crowd, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

/* Long calls that never sleep. */
static void busy_reads(void)
{
    static char data[4 << 20];
    int zeros = open("/dev/zero", O_RDONLY);

    for (int i = 0; i < 500; i++)
        CHECK(read(zeros, data, sizeof data) == sizeof data);
}

/* 100000 calls of 3 bytes, and 1000 of 5 to another file under the same descriptor. */
static void short_writes(void)
{
    for (int round = 0; round < 2; round++) {
        int file = creat(round ? "second" : "first", 0600);
        for (int i = 0; i < (round ? 1000 : 100000); i++)
            CHECK(write(file, "abcde", round ? 5 : 3) > 0);
        close(file);
    }
}

/* Writes the file "text", then reads all of it in each of five ways. */
static void streams(void)
{
    static char block[10000];
    char *line = NULL;
    size_t room = 0;
    FILE *file = fopen("text", "w");

    memset(block, 'x', sizeof block - 1);
    for (int i = 0; i < 20000; i++) {
        fprintf(file, "%d %s", i, i % 5000 == 77 ? block : "");
        fputs(i % 2 ? "odd" : "even", file);
        fwrite(block, 1, i % 1000 ? (size_t)i % 7 : 9000, file);
        putc_unlocked(' ', file);
        fputc('\n', file);
        if (i % 3000 == 0)
            fflush(file);
    }
    fclose(file);
    for (int way = 0; way < 5; way++) {
        file = fopen("text", "r");
        while (way == 0   ? fgets(block, 100, file) != NULL
               : way == 1 ? fread(block, 1, 1 + room++ * 37 % 9000, file) > 0
               : way == 2 ? getline(&line, &room, file) > 0
               : way == 3 ? fgetc(file) != EOF
                          : getc_unlocked(file) != EOF)
            continue;
        fclose(file);
    }
}

/* One call writes a byte to each of 6000 files. */
static void many_files(void)
{
    for (int i = 0; i < 6000; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", i);
        int file = creat(name, 0600);
        CHECK(write(file, "x", 1) == 1 && close(file) == 0 && unlink(name) == 0);
    }
}

MAIN(CASE(every_kind), CASE(stuck_at_exit), CASE(stuck_until_killed), CASE(stuck_in_child),
     CASE(crowded), CASE(busy_reads), CASE(short_writes), CASE(streams), CASE(many_files))
