/* Two threads with known callers, regions and a sleep. ARGV[1] names a thread and a region;
 * ARGV[2] is the milliseconds that `heavy` takes. */
#include "burn.h"

#include <pthread.h>
#include <sonde.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile long sink;

NAMED static void spin(int64_t ms)
{
    int64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * MS;

    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        for (int i = 0; i < 1000000; i++)
            sink += i; /* </script><!-- the hot line */
}

NAMED static void heavy(int64_t ms)
{
    spin(ms);
    sink++;
}

/* The test overwrites this name in the built program. */
NAMED static void *a_name_with_room_for_markup_in_it(void *name)
{
    prctl(PR_SET_NAME, name);
    spin(100);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    if (argc != 3 || pthread_create(&thread, NULL, a_name_with_room_for_markup_in_it, argv[1]))
        return 2;
    pthread_join(thread, NULL);
    sonde_begin("outer");
    sonde_begin(argv[1]);
    heavy(atoi(argv[2]));
    sonde_end(argv[1]);
    usleep(200000);
    sonde_end("outer");
    return 0;
}
