/* Makes the calls that stdin lists, "b NAME" or "e NAME", with a pause after each. An empty line
 * ends the thread and starts another. Prints each call's result between two readings of the clock,
 * and then the trees. The name "null" stands for a null pointer. */
#include "common.h"

#include <pthread.h>
#include <string.h>

static void *replay(void *unused)
{
    char line[256];

    while (fgets(line, sizeof line, stdin) && line[0] != '\n') {
        line[strlen(line) - 1] = '\0';
        const char *name = strcmp(line + 2, "null") == 0 ? NULL : line + 2;
        double before = now_s();
        errno = EDOM;
        int result = line[0] == 'b' ? sonde_begin(name) : sonde_end(name);
        CHECK(errno == EDOM);
        double after = now_s();
        printf("call %d %.9f %.9f\n", result, before, after);
        spin(20e-6);
    }
    printf("call 0 %.9f ", now_s());
    return unused;
}

static int print_region(const struct sonde_region *region, void *context)
{
    (void)context;
    printf("region %d %s %d %lu %lu %lu %.9f %.9f %.9f %.9f %.9f %.9f\n", region->thread,
           region->name, region->depth, region->calls, region->open_calls, region->unended_calls,
           region->total_s, region->self_s, region->mean_s, region->min_s, region->max_s,
           region->stddev_s);
    return 0;
}

int main(void)
{
    while (!feof(stdin)) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, replay, NULL) == 0);
        pthread_join(thread, NULL);
        printf("%.9f\n", now_s());
    }
    return sonde_visit(print_region, NULL);
}
