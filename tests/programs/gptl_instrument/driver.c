/* Built without instrumentation: runs subject() before, during and after GPTL's life, and prints
 * the calls, state and name of each timer of threads 0 to argv[1] - 1. */
#include <gptl.h>
#include <stdio.h>
#include <stdlib.h>

void subject(void);

int main(int argc, char **argv)
{
    int threads = argc > 1 ? atoi(argv[1]) : 1;

    subject();
    GPTLinitialize();
    subject();
    GPTLdisable();
    subject();
    GPTLenable();
    for (int thread = 0, count; thread < threads; thread++) {
        GPTLget_nregions(thread, &count);
        for (int i = 0, calls, is_on; i < count; i++) {
            char name[100];
            double wall, user, system;

            GPTLget_regionname(thread, i, name, sizeof name);
            GPTLquery(name, thread, &calls, &is_on, &wall, &user, &system, NULL, 0);
            printf("%d %d %s\n", calls, is_on, name);
        }
    }
    GPTLpr(0);
    int faults = GPTLnum_errors() + GPTLnum_warn();
    GPTLfinalize();
    subject();
    return faults;
}
