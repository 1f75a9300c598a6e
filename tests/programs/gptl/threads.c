/* Times known work on threads, and writes timing.000000. Usage: threads SCENE. */
#include <gptl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLS = 20000, THREADS = 4 };

static int shared_handle;

/* Counts `weight` seconds. */
static void work(int weight)
{
    for (int i = 0; i < CALLS; i++) {
        GPTLstart_handle("loop", &shared_handle);
        GPTLstop_handle("loop", &shared_handle);
    }
    GPTLstartstop_val("weight", weight);
}

static void *run_work(void *weight)
{
    work((int)(long)weight);
    return NULL;
}

static void *run_limited(void *unused)
{
    double greatest, imbalance;

    printf("%d ", GPTLstart("weight"));
    printf("%d ", GPTLreset_timer("main"));
    printf("%d\n", GPTLget_threadwork("main", &greatest, &imbalance));
    return unused;
}

static void on_thread(void *(*function)(void *), long argument)
{
    pthread_t thread;

    pthread_create(&thread, NULL, function, (void *)argument);
    pthread_join(thread, NULL);
}

static void *run_team(void *unused)
{
#ifdef _OPENMP
#pragma omp parallel for num_threads(THREADS) schedule(static, 1)
    for (int i = 0; i < THREADS; i++) {
        usleep(10000 * (THREADS - i)); /* so the order of first use is another */
        work(i + 1);
    }
#endif
    return unused;
}

static void run_nested(void)
{
#ifdef _OPENMP
#pragma omp parallel for num_threads(2) schedule(static, 1)
    for (int outer = 0; outer < 2; outer++)
#pragma omp parallel for num_threads(2) schedule(static, 1)
        for (int inner = 0; inner < 2; inner++)
            work(1 + outer + 2 * inner);
#endif
}

static void run_child(void)
{
    work(1);
    if (fork() == 0) {
        work(5);
        _exit(GPTLstop("main") || GPTLpr(1));
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    double greatest = 0, imbalance = 0;

    if (strcmp(scene, "limited") == 0)
        GPTLsetoption(GPTLmaxthreads, 2);
    GPTLinitialize();
    GPTLstart("main");
    for (int i = 0; i < THREADS && strcmp(scene, "posix") == 0; i++)
        i ? on_thread(run_work, i + 1) : work(1);
    for (int i = 0; i < 2 && strcmp(scene, "limited") == 0; i++)
        on_thread(run_limited, 0);
    for (int i = 0; i < 3 && strcmp(scene, "nested") == 0; i++)
        run_nested();
    if (strcmp(scene, "team") == 0 || strcmp(scene, "two-teams") == 0)
        run_team(NULL);
    if (strcmp(scene, "two-teams") == 0)
        on_thread(run_team, 0);
    if (strcmp(scene, "fork") == 0)
        run_child();
    GPTLstop("main");
    GPTLget_threadwork("weight", &greatest, &imbalance);
    printf("%.3f %.3f\n", greatest, imbalance);
    return GPTLpr(0);
}
