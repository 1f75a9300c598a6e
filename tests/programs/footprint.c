/* What a program can see of the recording's own resources. `footprint CASE` exits with 0 if:
 *   trace, locked, limited  its peak of resident memory stays level over 3 million region calls,
 *                           which make 24 MB of trace; also after mlockall, and in 64 MB of
 * RLIMIT_AS descriptors             `open` always gives the lowest number while another thread
 * starts programs that are new to the run vfork                   starting programs with a large
 * environment leaves no mappings behind by_path LIBRARY         the runtime that it opens by its
 * path is the one that it is linked with */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sonde.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static long status_kb(const char *key)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long kb = 0;

    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            kb = atol(line + strlen(key));
    fclose(status);
    return kb;
}

static void call_region(int calls)
{
    for (int i = 0; i < calls; i++) {
        sonde_begin("step");
        sonde_end("step");
    }
}

static int trace(int locks)
{
    call_region(100000);
    if (locks && mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
        return 77;
    long before_kb = status_kb("VmHWM:");
    call_region(2900000);
    printf("%ld kB more\n", status_kb("VmHWM:") - before_kb);
    return status_kb("VmHWM:") - before_kb > 2048;
}

static atomic_bool is_done;

/* A new time makes it a new file. */
static void *start_programs(void *path)
{
    for (int i = 0; i < 150; i++) {
        pid_t child;

        utimensat(AT_FDCWD, path, NULL, 0);
        if (posix_spawn(&child, path, NULL, NULL, (char *[]){path, "nothing", NULL}, environ) != 0)
            exit(2);
        waitpid(child, NULL, 0);
    }
    is_done = 1;
    return NULL;
}

static int descriptors(char *path)
{
    int lowest = open("/dev/null", O_RDONLY), wrong = 0;
    pthread_t thread;

    close(lowest);
    pthread_create(&thread, NULL, start_programs, path);
    while (!is_done) {
        int file = open("/dev/null", O_RDONLY);
        wrong += file != lowest;
        close(file);
    }
    printf("%d wrong\n", wrong);
    return wrong != 0;
}

static int start_by_vfork(char *path)
{
    enum { VARIABLES = 20000, ROUNDS = 20 };
    static char *variables[VARIABLES + 1];
    long before_kb = 0;

    for (int i = 0; i < VARIABLES; i++)
        variables[i] = "A=b";
    for (int round = 0; round < ROUNDS; round++) {
        before_kb = round == 1 ? status_kb("VmSize:") : before_kb;
        if (vfork() == 0)
            _exit(execve(path, (char *[]){path, "nothing", NULL}, variables));
        wait(NULL);
    }
    return status_kb("VmSize:") - before_kb > (long)sizeof variables / 1024 * ROUNDS / 4;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";

    if (strcmp(name, "limited") == 0)
        setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20});
    if (strcmp(name, "trace") == 0 || strcmp(name, "locked") == 0 || strcmp(name, "limited") == 0)
        return trace(strcmp(name, "locked") == 0);
    if (strcmp(name, "descriptors") == 0)
        return descriptors(argv[0]);
    if (strcmp(name, "vfork") == 0)
        return start_by_vfork(argv[0]);
    if (strcmp(name, "by_path") == 0 && argc > 2)
        return dlsym(dlopen(argv[2], RTLD_NOW), "sonde_begin") !=
               dlsym(RTLD_DEFAULT, "sonde_begin");
    return strcmp(name, "nothing") != 0;
}
