/* Burns one second and dies as argv[1] says: SIGKILL, SIGSEGV, abort or _exit
 * (with status 3). No exit handler runs, and the cause of death must not change.
 * A right profile still shows the whole second in last_work. */
#include "burn.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

static int *volatile nowhere;

NAMED void last_work(void)
{
    BURN(1000 * MS);
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "_exit";

    last_work();
    printf("dying by %s\n", how);
    fflush(stdout);

    if (strcmp(how, "SIGKILL") == 0)
        raise(SIGKILL);
    else if (strcmp(how, "SIGSEGV") == 0)
        *nowhere = 1;
    else if (strcmp(how, "abort") == 0)
        abort();
    else if (strcmp(how, "_exit") == 0)
        _exit(3);
    fprintf(stderr, "usage: killed SIGKILL|SIGSEGV|abort|_exit\n");
    return 2;
}
