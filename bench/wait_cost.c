/* Prints the CPU time in nanoseconds of calls that do not block: the least of many rounds. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { CALLS = 20000, ROUNDS = 20 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

#define MEASURE(name, is_failure)                      \
    do {                                               \
        double least = 1e9;                            \
        for (int round = 0; round < ROUNDS; round++) { \
            double start = cpu_ns();                   \
            for (int i = 0; i < CALLS; i++)            \
                failed |= (is_failure);                \
            double each = (cpu_ns() - start) / CALLS;  \
            least = each < least ? each : least;       \
        }                                              \
        printf("%s %.2f\n", name, least);              \
    } while (0)

static void *do_nothing(void *unused)
{
    return unused;
}

static int open_read_close(void)
{
    char data[64];
    int file = open("/etc/passwd", O_RDONLY);

    return (pread(file, data, sizeof data, 0) < 0) | close(file);
}

int main(void)
{
    int file = open("/dev/zero", O_RDWR), failed = 0;
    FILE *stream = fopen("/dev/null", "w");
    pthread_t thread;
    char byte = 0;

    if (file < 0 || !stream)
        return 1;
    MEASURE("alone", pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex));
    failed |= pthread_create(&thread, NULL, do_nothing, NULL) || pthread_join(thread, NULL);
    MEASURE("mutex", pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex));
    MEASURE("rwlock", pthread_rwlock_rdlock(&rwlock) || pthread_rwlock_unlock(&rwlock));
    MEASURE("read", read(file, &byte, 1) != 1);
    MEASURE("write", write(file, &byte, 1) != 1);
    MEASURE("open", open_read_close());
    MEASURE("fputc", fputc('x', stream) == EOF);
    MEASURE("fprintf", fprintf(stream, "%d\n", i) < 0);
    return failed;
}
