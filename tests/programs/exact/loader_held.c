/* Forks while another thread holds the lock of dl_iterate_phdr, which the child then never gets.
 * The child is the first to use the counters. It prints 1000 FLOPs, or why it cannot count them. */
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <sonde.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_PAPI
#include <papi.h>
#include <sde_lib.h>
#endif

static sem_t is_held;

static int hold(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)object, (void)size, (void)unused;
    sem_post(&is_held);
    return pause();
}

static void *walk(void *unused)
{
    dl_iterate_phdr(hold, NULL);
    return unused;
}

static int count(void)
{
    struct sonde_counters *counters;
    char error[512];
    int64_t flops;

#ifdef WITH_PAPI
    static int published;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        !PAPI_get_executable_info()->address_info.text_start ||
        PAPI_get_shared_lib_info()->count < 3 ||
        papi_sde_register_counter(papi_sde_init("child"), "n", 0, PAPI_SDE_int, &published) != 0)
        return 1;
#endif
    if (sonde_counters_open("flops", &counters, error, sizeof error) != 0)
        return dprintf(1, "%s\n", error) < 0;
    __asm__ volatile(".rept 1000; addsd %%xmm0, %%xmm0; .endr" ::: "xmm0");
    return sonde_counters_read(counters, &flops, 1) != 0 || dprintf(1, "%ld\n", flops) < 0;
}

int main(void)
{
    pthread_t thread;
    int status;

    sem_init(&is_held, 0, 0);
    pthread_create(&thread, NULL, walk, NULL);
    sem_wait(&is_held);
    if (fork() == 0) {
        alarm(30);
        _exit(count());
    }
    _exit(wait(&status) < 0 || status != 0);
}
