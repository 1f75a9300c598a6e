/* Each case checks that calls behave as they do without sonde. */
#include "cases.h"

#include <semaphore.h>
#include <setjmp.h>
#include <sys/time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static int ends[2];

static void make_mutex(int type, int robustness)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutex_init(&mutex, &attributes);
}

static void *take(void *unused)
{
    pthread_mutex_lock(&mutex);
    return unused;
}

static void odd_locks(void)
{
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

    make_mutex(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST);
    pthread_join(start(take, NULL), NULL);
    errno = EDOM;
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD && pthread_mutex_unlock(&mutex) == 0);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
    make_mutex(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED);
    CHECK(pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_mutex_lock(&mutex) == EDEADLK);
    make_mutex(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    CHECK(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_lock(&mutex) == 0);
    CHECK(pthread_rwlock_timedwrlock(&lock, &(struct timespec){0, -1}) == EINVAL);
    CHECK(pthread_rwlock_wrlock(&lock) == 0 && pthread_rwlock_rdlock(&lock) == EDEADLK);
    CHECK(errno == EDOM);
}

static void bad_calls(void)
{
    const char *volatile nowhere = (const char *)8;

    CHECK(read(-1, ends, 1) == -1 && errno == EBADF);
    CHECK(write(900, "", 1) == -1 && errno == EBADF);
    CHECK(open(nowhere, O_RDONLY) == -1 && errno == EFAULT);
    CHECK(!fopen("/no/such/file", "r") && errno == ENOENT);
    errno = EDOM;
    CHECK(usleep(1000) == 0 && fflush(NULL) == 0 && errno == EDOM);
}

static void release(void *unused)
{
    (void)unused;
    pthread_mutex_unlock(&mutex);
}

NAMED void *await_condition(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(release, NULL);
    for (;;)
        pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(1);
    return unused;
}

NAMED void *await_line(void *stream)
{
    return fgets((char[8]){0}, 8, stream) ? NULL : stream;
}

static void *take_free_semaphore(void *semaphore)
{
    pthread_cancel(pthread_self());
    sem_wait(semaphore);
    return NULL;
}

/* Two threads are cancelled after 0.1 s. */
static void cancelled(void)
{
    sem_t semaphore;

    CHECK(pipe(ends) == 0 && sem_init(&semaphore, 0, 1) == 0);
    FILE *stream = fdopen(ends[0], "r");
    pthread_t threads[] = {start(await_condition, NULL), start(await_line, stream),
                           start(take_free_semaphore, &semaphore)};
    usleep(100000);
    for (int i = 0; i < 3; i++) {
        void *result;
        pthread_cancel(threads[i]);
        CHECK(pthread_join(threads[i], &result) == 0 && result == PTHREAD_CANCELED);
    }
    CHECK(pthread_mutex_trylock(&mutex) == 0 && ftrylockfile(stream) == 0);
}

static sigjmp_buf escape;
static volatile sig_atomic_t alarms;

static void on_alarm(int number)
{
    (void)number;
    if (++alarms == 6)
        siglongjmp(escape, 1);
    CHECK(write(alarms == 4 ? ends[1] : STDOUT_FILENO, ".", 1) == 1);
}

#define READER(name, expected)                               \
    NAMED void name(void)                                    \
    {                                                        \
        CHECK(read(ends[0], (char[1]){0}, 1) == (expected)); \
    }

READER(read_on, 1)
READER(read_interrupted, -1)
READER(read_abandoned, 2)

/* An alarm comes every 0.05 s, and its handler writes. The first read lasts for four of them, and
 * the others for one each. */
static void signalled(void)
{
    CHECK(pipe(ends) == 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 50000}}, NULL);
    read_on();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    read_interrupted();
    CHECK(errno == EINTR);
    if (!sigsetjmp(escape, 1))
        read_abandoned();
    alarm(0);
    BURN(50 * MS);
}

static void write_then_die(int number)
{
    (void)number;
    if (++alarms == 4)
        raise(SIGKILL);
    CHECK(write(STDOUT_FILENO, ".", 1) == 1);
}

/* A read goes on through three alarms whose handler writes, and is killed after 0.2 s. */
static void stuck_signalled(void)
{
    CHECK(pipe(ends) == 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = write_then_die, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 50000}}, NULL);
    read_on();
}

/* The child's calls must not be taken for the parent's, which writes 2 bytes to "parent". */
static void vforked(void)
{
    int file = creat("parent", 0600);

    CHECK(write(file, "a", 1) == 1);
    if (vfork() == 0)
        _exit(dup2(creat("child", 0600), file) < 0 || write(file, "abc", 3) != 3 || usleep(1000));
    int status;
    CHECK(wait(&status) > 0 && status == 0 && write(file, "b", 1) == 1);
}

int old_init(pthread_cond_t *, const pthread_condattr_t *), old_signal(pthread_cond_t *);
int old_wait(pthread_cond_t *, pthread_mutex_t *);
__asm__(".symver old_init, pthread_cond_init@GLIBC_2.2.5\n"
        ".symver old_signal, pthread_cond_signal@GLIBC_2.2.5\n"
        ".symver old_wait, pthread_cond_wait@GLIBC_2.2.5");

static void *wake_old(void *unused)
{
    usleep(50000);
    pthread_mutex_lock(&mutex);
    old_signal(&condition);
    pthread_mutex_unlock(&mutex);
    return unused;
}

NAMED void old_condition(void)
{
    old_init(&condition, NULL);
    pthread_mutex_lock(&mutex);
    pthread_t waker = start(wake_old, NULL);
    CHECK(old_wait(&condition, &mutex) == 0);
    pthread_join(waker, NULL);
}

static void *count_up(void *total)
{
    for (int i = 0; i < 20000; i++) {
        pthread_mutex_lock(&mutex);
        ++*(int *)total;
        pthread_mutex_unlock(&mutex);
        printf("%d\n", i % 10);
    }
    return NULL;
}

static void contended(void)
{
    int total = 0;
    pthread_t other = start(count_up, &total);

    count_up(&total);
    pthread_join(other, NULL);
    CHECK(total == 40000);
}

MAIN(CASE(odd_locks), CASE(bad_calls), CASE(cancelled), CASE(signalled), CASE(stuck_signalled),
     CASE(vforked), CASE(old_condition), CASE(contended))
