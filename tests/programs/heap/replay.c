/* Follows a script on stdin: each line is "THREAD PATH SLOT SIZE", and resizes the slot's block in
 * that thread, or frees it for size 0. PATH's digits choose the functions to call through. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 3, SLOTS = 1000 };

static void *slots[SLOTS];
static sem_t turns[THREADS], done;
static size_t slot, size;
static char path[16];
static volatile int depth;
static void (*const steps[3])(void);

#define STEP(name)                                    \
    static __attribute__((noipa)) void name(void)     \
    {                                                 \
        if (path[++depth])                            \
            steps[path[depth] - '0']();               \
        else                                          \
            slots[slot] = realloc(slots[slot], size); \
        depth--;                                      \
    }
STEP(step0)
STEP(step1)
STEP(step2)

static void (*const steps[3])(void) = {step0, step1, step2};

static void *serve(void *turn)
{
    while (sem_wait(turn) == 0) {
        if (size) {
            steps[path[0] - '0']();
        } else {
            free(slots[slot]);
            slots[slot] = NULL;
        }
        sem_post(&done);
    }
    return NULL;
}

int main(void)
{
    pthread_t id;

    sem_init(&done, 0, 0);
    for (int i = 0; i < THREADS; i++) {
        sem_init(&turns[i], 0, 0);
        pthread_create(&id, NULL, serve, &turns[i]);
    }
    for (size_t thread; scanf("%zu %15s %zu %zu", &thread, path, &slot, &size) == 4;) {
        sem_post(&turns[thread]);
        sem_wait(&done);
    }
    return 0;
}
