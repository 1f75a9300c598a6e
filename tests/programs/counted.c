/* Work with known counts: counted regions|family|killed|publish|publish-killed */
#include "burn.h"
#include <pthread.h>
#include <sde_lib.h>
#include <signal.h>
#include <sonde.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096 };

/* One fault a page, and the memory stays. */
static void touch(const char *region, size_t pages)
{
    volatile char *memory =
        mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, pages * PAGE, MADV_NOHUGEPAGE);
    sonde_begin(region);
    for (size_t i = 0; i < pages; i++)
        memory[i * PAGE] = 1;
    sonde_end(region);
}

static void *worker(void *unused)
{
    touch("work", 2000);
    return unused;
}

static void *sleeper(void *barrier)
{
    touch("asleep", 3000);
    pthread_barrier_wait(barrier);
    pause();
    return NULL;
}

/* 3 * 2000 + 3000 faults in threads, 4000 in a child, and 1500 after that child's exec. */
static void family(const char *self)
{
    static pthread_barrier_t barrier;
    pthread_t threads[4];

    pthread_barrier_init(&barrier, NULL, 2);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, i < 3 ? worker : sleeper, &barrier) == 0);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_wait(&barrier);
    if (fork() == 0) {
        touch("child", 4000);
        execl(self, self, "regions", (char *)NULL);
        _exit(1);
    }
    wait(NULL);
}

static long long answer(void *unused)
{
    (void)unused;
    return 42;
}

static void publish(void)
{
    static long long steps, gone = 7;
    static double residual;
    papi_handle_t library = papi_sde_init("Solver");

    papi_sde_register_counter(library, "steps", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &steps);
    papi_sde_describe_counter(library, "steps", "steps taken");
    papi_sde_register_counter(library, "residual", PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_double,
                              &residual);
    papi_sde_register_counter(library, "gone", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &gone);
    papi_sde_register_counter_cb(library, "answer", PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                 PAPI_SDE_long_long, answer, NULL);
    papi_sde_unregister_counter(library, "gone");
    gone = 8;
    steps = (1LL << 60) + 1;
    sonde_begin("solve");
    steps += 5;
    residual = 0.125;
    sonde_end("solve");
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    if (strcmp(argv[1], "family") == 0) {
        family(argv[0]);
    } else if (strstr(argv[1], "publish")) {
        publish();
    } else {
        sonde_begin("outer");
        touch("inner", 1000);
        touch("inner", 500);
        sonde_end("outer");
    }
    if (strstr(argv[1], "killed")) {
        sonde_begin("cut");
        BURN(200 * MS);
        raise(SIGKILL);
    }
    return 0;
}
