/* An event takes long to withdraw, while another thread is sampled. That thread is in a callback,
 * and a third one waits for it with the registry's lock. */
#include "burn.h"
#include <pthread.h>
#include <sde_lib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

static papi_handle_t library;
static atomic_bool is_calling_back;

static long long answer_slowly(void *unused)
{
    (void)unused;
    is_calling_back = true;
    BURN(200 * MS);
    return 42;
}

static void *withdraw(void *name)
{
    papi_sde_unregister_counter(library, name);
    return NULL;
}

int main(void)
{
    static long long first = 1, second = 2;
    const int mode = PAPI_SDE_RO | PAPI_SDE_DELTA;
    pthread_t slow, holder;

    papi_handle_t mesh = papi_sde_init("Mesh");
    library = papi_sde_init("Solver");
    papi_sde_register_counter(library, "first", mode, PAPI_SDE_long_long, &first);
    papi_sde_register_counter(mesh, "second", mode, PAPI_SDE_long_long, &second);
    papi_sde_register_counter_cb(library, "slow", mode, PAPI_SDE_long_long, answer_slowly, NULL);
    CHECK(pthread_create(&slow, NULL, withdraw, "slow") == 0);
    while (!is_calling_back)
        usleep(1000);
    CHECK(pthread_create(&holder, NULL, withdraw, "first") == 0);
    usleep(20000);
    papi_sde_shutdown(mesh); /* which reads the event before it needs the lock */
    pthread_join(holder, NULL);
    pthread_join(slow, NULL);
    return 0;
}
