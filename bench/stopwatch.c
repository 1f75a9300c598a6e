/* stopwatch FILE COMMAND...: runs the command, and writes when it began and ended to FILE, in
 * seconds of CLOCK_MONOTONIC. Under a profiler, that tells the program's time from the rest. */
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int count, char **arguments)
{
    if (count < 3) {
        fputs("usage: stopwatch FILE COMMAND...\n", stderr);
        return 2;
    }

    pid_t child;
    int status;
    double began = now();
    int error = posix_spawnp(&child, arguments[2], NULL, NULL, arguments + 2, environ);

    if (error != 0 || waitpid(child, &status, 0) != child) {
        fprintf(stderr, "stopwatch: cannot run %s: %s\n", arguments[2], strerror(error));
        return 127;
    }

    double ended = now();
    FILE *file = fopen(arguments[1], "w");

    if (file)
        fprintf(file, "%.6f %.6f\n", began, ended);
    if (!file || fclose(file) != 0) {
        perror(arguments[1]);
        return 1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
