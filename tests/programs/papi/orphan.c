/* Prints the resident kilobytes that a thread sees once the first thread has ended. */
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *report(void *first)
{
    PAPI_dmem_info_t info;

    pthread_join(*(pthread_t *)first, NULL);
    usleep(20000); /* the join returns a moment before that thread lets go of the memory */
    if (PAPI_get_dmem_info(&info) == PAPI_OK)
        printf("%lld\n", info.resident);
    return NULL;
}

int main(void)
{
    static pthread_t first, second;

    first = pthread_self();
    pthread_create(&second, NULL, report, &first);
    pthread_exit(NULL);
}
