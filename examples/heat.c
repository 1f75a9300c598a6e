/* Heat spreads through a square plate from its hot top edge. Each thread owns a strip of rows,
 * and now and then saves a picture of it as strip-N.pgm.
 *
 * This is the subject of docs/tutorial.md. Its two faults are meant, and heat.patch mends them. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef STEPS
#define STEPS 100
#endif

enum { SIZE = 1024, THREADS = 2, ROWS = (SIZE - 2) / THREADS, STEPS_A_PICTURE = 10, HOT = 255 };

struct strip {
    pthread_t thread;
    int number, first, end;
};

static double plates[2][SIZE][SIZE];
static pthread_barrier_t step_done;
static pthread_mutex_t total_lock = PTHREAD_MUTEX_INITIALIZER;
static long total_bytes;

static void relax(double to[restrict][SIZE], double from[restrict][SIZE], int first, int end)
{
    for (int x = 1; x < SIZE - 1; x++)
        for (int y = first; y < end; y++)
            to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) / 4;
}

static long write_picture(double plate[][SIZE], const struct strip *strip)
{
    char name[32];
    snprintf(name, sizeof name, "strip-%d.pgm", strip->number);
    FILE *file = fopen(name, "w");
    if (!file) {
        perror(name);
        exit(1);
    }
    long bytes = fprintf(file, "P2 %d %d %d\n", SIZE, ROWS, HOT);
    for (int y = strip->first; y < strip->end; y++)
        for (int x = 0; x < SIZE; x++)
            bytes += fprintf(file, "%d\n", (int)plate[y][x]);
    if (ferror(file) || fclose(file) != 0) {
        perror(name);
        exit(1);
    }
    return bytes;
}

static void save(double plate[][SIZE], const struct strip *strip)
{
    pthread_mutex_lock(&total_lock);
    long bytes = write_picture(plate, strip);
    total_bytes += bytes;
    pthread_mutex_unlock(&total_lock);
}

static void *simulate(void *argument)
{
    const struct strip *strip = argument;
    for (int step = 1; step <= STEPS; step++) {
        relax(plates[step % 2], plates[1 - step % 2], strip->first, strip->end);
        if (step % STEPS_A_PICTURE == 0)
            save(plates[step % 2], strip);
        pthread_barrier_wait(&step_done);
    }
    return NULL;
}

int main(void)
{
    for (int x = 0; x < SIZE; x++)
        plates[0][0][x] = plates[1][0][x] = HOT;

    struct strip strips[THREADS];
    pthread_barrier_init(&step_done, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        strips[i] = (struct strip){.number = i, .first = 1 + i * ROWS, .end = 1 + (i + 1) * ROWS};
        if (pthread_create(&strips[i].thread, NULL, simulate, &strips[i]) != 0) {
            fputs("heat: cannot start a thread\n", stderr);
            return 1;
        }
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(strips[i].thread, NULL);
    printf("heat: %.4f degrees in row 5; wrote %ld bytes\n", plates[STEPS % 2][5][SIZE / 2],
           total_bytes);
    return 0;
}
