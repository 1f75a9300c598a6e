/* The main thread computes with a lock held, while another waits for it once. */
#include "modes.h"

#include <pthread.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *pass_gate(void *unused)
{
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    if (is("works"))
        BURN(200 * MS);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t waiter;

    read_mode(argc, argv);
    pthread_mutex_lock(&gate);
    CHECK(pthread_create(&waiter, NULL, pass_gate, NULL) == 0);
    BURN(200 * MS);
    pthread_mutex_unlock(&gate);
    return pthread_join(waiter, NULL);
}
