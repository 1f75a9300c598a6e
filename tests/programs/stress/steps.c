/* steps FILE COUNT: takes COUNT steps, beside a thread that allocates and frees. Each step is a
 * region, leaks 100 bytes and adds a byte to FILE. Whenever it is killed, a right profile has each
 * of these as often as FILE has bytes, give or take the step that it was in. */
#include "../burn.h"
#include <fcntl.h>
#include <pthread.h>
#include <sonde.h>
#include <unistd.h>

static void *volatile leaked, *volatile churned;

NAMED void *churn(void *unused)
{
    for (unsigned size = 1;; size = size * 7 % 5003) {
        free(churned = malloc(size));
        if (size % 64 == 0)
            usleep(100);
    }
    return unused;
}

NAMED void step(int file)
{
    SONDE_SCOPE("step");
    leaked = malloc(100);
    SPIN(2000);
    CHECK(write(file, ".", 1) == 1);
}

int main(int count, char **words)
{
    pthread_t thread;

    CHECK(count == 3);
    int file = open(words[1], O_WRONLY | O_CREAT | O_TRUNC, 0666);
    CHECK(file >= 0 && pthread_create(&thread, NULL, churn, NULL) == 0);
    for (long left = atol(words[2]); left > 0; left--)
        step(file);
    return 0;
}
