/* Each program here is a list of cases, and runs the one that its first argument names. A case
 * checks what it can itself, and prints the rest for comparison with a bare run. */
#ifndef AWKWARD_H
#define AWKWARD_H

#define _GNU_SOURCE
#include "../burn.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;

NAMED static void work(void)
{
    errno = EDOM;
    BURN(80 * MS);
    CHECK(errno == EDOM);
}

/* Uses `ns` of CPU time in the kernel. */
NAMED __attribute__((unused)) static void read_zeros(int64_t ns)
{
    static char block[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);

    for (int64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        CHECK(read(zeros, block, sizeof block) > 0);
    close(zeros);
}

static inline void *work_in_thread(void *result)
{
    work();
    return result;
}

static inline void run_thread(void *(*routine)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static inline void await(pid_t child)
{
    int status = -1;

    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* `child` is what a fork returned. */
static inline void work_in_child(pid_t child)
{
    if (child == 0) {
        work();
        _exit(0);
    }
    await(child);
}

/* Leaves room for `count` more signals and timers. The limit is on all of the user's, so root takes
 * a user of its own. */
static inline void limit_queued_signals(rlim_t count)
{
    char line[256] = "";

    CHECK(geteuid() != 0 || setresuid(60000 + getpid() % 4000, -1, -1) == 0);
    FILE *status = fopen("/proc/self/status", "r");
    while (strncmp(line, "SigQ:", 5) != 0)
        CHECK(status && fgets(line, sizeof line, status));
    count += strtoul(line + 5, NULL, 10);
    CHECK(fclose(status) == 0 && setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){count, count}) == 0);
}

struct named_case {
    const char *name;
    void (*run)(void);
};

#define CASE(name)                                                            \
    NAMED static void name(void);                                             \
    static const struct named_case case_##name                                \
        __attribute__((section("cases"), used, aligned(16))) = {#name, name}; \
    static void name(void)

extern const struct named_case __start_cases[], __stop_cases[];

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    arguments = argv;
    setvbuf(stdout, NULL, _IONBF, 0);
    for (const struct named_case *each = __start_cases; each < __stop_cases; each++) {
        if (strcmp(each->name, argv[1]) == 0) {
            each->run();
            return 0;
        }
    }
    return 2;
}

#endif
