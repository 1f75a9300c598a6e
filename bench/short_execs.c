/* `short_execs spawn|fork COUNT` runs /bin/true so many times, one after the other, and prints how
 * long that took and when it ended. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int run_one(int forks)
{
    char *const arguments[] = {"/bin/true", NULL};
    pid_t child = forks ? fork() : 0;
    int status;

    if (forks && child == 0)
        _exit(execve(arguments[0], arguments, environ));
    if (!forks && posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) != 0)
        return -1;
    return waitpid(child, &status, 0) == child ? status : -1;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: short_execs spawn|fork COUNT\n", stderr);
        return 2;
    }
    double start_s = now_s();
    for (long left = atol(argv[2]); left > 0; left--)
        if (run_one(strcmp(argv[1], "fork") == 0) != 0)
            return 1;
    printf("%.6f s, until %.6f\n", now_s() - start_s, now_s());
    return 0;
}
