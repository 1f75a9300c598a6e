/* Runs the case that its argument names, and checks the figures itself. */
#define _GNU_SOURCE
#include "common.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MANY = 100000, THREADS = 200 };

static void pair(const char *name)
{
    CHECK(sonde_begin(name) == 0 && sonde_end(name) == 0);
}

static int count_region(const struct sonde_region *region, void *count)
{
    (void)region;
    ++*(int *)count;
    return 0;
}

static int count_regions(void)
{
    int count = 0;

    CHECK(sonde_visit(count_region, &count) == 0);
    return count;
}

static int is_not_next_name(const struct sonde_region *region, void *next)
{
    return strtol(region->name + strlen("region_"), NULL, 10) != (*(int *)next)++ ||
           region->calls != 3 || region->depth != 1;
}

/* All from one buffer: in turn twice, then scattered. */
static void many_names(void)
{
    char name[32];
    int next = 0;

    for (long i = 0; i < 3L * MANY; i++) {
        snprintf(name, sizeof name, "region_%ld", (i < 2L * MANY ? i : i * 7919) % MANY);
        pair(name);
    }
    CHECK(sonde_visit(is_not_next_name, &next) == 0 && next == MANY);
}

/* The name that was guessed to come next differs from the one that comes in a single byte. */
static void near_names(void)
{
    for (size_t length = 1; length <= 40; length++) {
        for (size_t at = 0; at < length; at++) {
            char usual[48] = {0}, near[48] = {0}, outer[32];
            memset(usual, 'a', length);
            memset(near, 'a', length);
            near[at] = 'b';
            snprintf(outer, sizeof outer, "%zu %zu", length, at);
            sonde_begin(outer);
            for (int i = 0; i < 4; i++)
                sonde_scope_end(sonde_scope_begin_counted(i < 3 ? usual : near, length));
            sonde_end(outer);
            CHECK(own(near).calls == 1 && own(usual).calls == 3 * (at + 1));
        }
    }
}

static void many_levels(void)
{
    double start = now_s();

    for (int i = 0; i < MANY; i++)
        CHECK(sonde_begin("level") == 0);
    CHECK(own("level").open_calls == MANY);
    for (int i = 0; i < MANY; i++)
        CHECK(sonde_end("level") == 0);
    double elapsed = now_s() - start;
    struct sonde_region level = own("level");
    CHECK(level.calls == MANY && level.total_s <= elapsed * 1.001);
    CHECK(level.self_s == level.total_s && level.max_s == level.total_s);

    sonde_begin("outer");
    for (int i = 0; i < MANY; i++)
        sonde_begin("left");
    CHECK(sonde_end("outer") == -EILSEQ);
    pair("left");
    CHECK(own("left").unended_calls == MANY && own("left").open_calls == 0);
    FILE *sink = fopen("/dev/null", "w");
    CHECK(sonde_print(sink) == 0);
}

static void long_names(void)
{
    static char name[65537];

    memset(name, 'n', 65535);
    pair(name);
    name[65534] = 'm';
    pair(name);
    CHECK(count_regions() == 2 && strcmp(own(name).name, name) == 0 && own(name).calls == 1);
    name[65535] = 'n';
    CHECK(sonde_begin(name) == -ENAMETOOLONG && sonde_end(name) == -ENAMETOOLONG);
}

static void *work(void *unused)
{
    for (int i = 0; i < 1000; i++)
        pair("work");
    CHECK(own("work").calls == 1000 && own("work").thread == gettid());
    sonde_begin("left");
    return unused;
}

static void threads(void)
{
    pthread_t ids[THREADS];

    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&ids[i], NULL, work, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
    CHECK(query("work", SONDE_ALL_THREADS).calls == THREADS * 1000UL && own("work").calls == 0);
    CHECK(query("left", SONDE_ALL_THREADS).unended_calls == THREADS);
    CHECK(count_regions() == 2 * THREADS);
}

static void fork_with(pid_t (*make_child)(void))
{
    int status;
    pid_t child;

    pair("before");
    sonde_begin("outer");
    pair("inner");
    spin(0.002);
    double forked = now_s();
    {
        SONDE_SCOPE("scope");
        child = make_child();
    }
    if (child == 0) {
        CHECK(count_regions() == 2);
        for (int i = 0; i < 5; i++)
            pair("inner");
        CHECK(sonde_end("outer") == 0 && own("inner").calls == 5 && own("scope").calls == 1);
        CHECK(own("outer").total_s <= (now_s() - forked) * 1.001 && own("before").calls == 0);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(own("outer").open_calls == 1 && own("inner").calls == 1 && own("scope").calls == 1);
    CHECK(sonde_end("outer") == 0);
}

static void with_fork(void)
{
    fork_with(fork);
}

static void with_bare_fork(void)
{
    fork_with(_Fork);
}

static long status_number(const char *key, int base)
{
    FILE *file = fopen("/proc/self/status", "r");
    char line[256];
    long number = -1;

    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            number = strtol(line + strlen(key), NULL, base);
    CHECK(file && number >= 0 && fclose(file) == 0);
    return number;
}

static void slip_often(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        sonde_begin("step");
        pair(i % 3 ? "one" : "other");
        sonde_begin("left");
        sonde_end("stray");
        sonde_end("step");
    }
}

static void memory(void)
{
    slip_often(10);
    long kilobytes = status_number("VmSize:", 10);
    slip_often(3 * MANY);
    CHECK(status_number("VmSize:", 10) == kilobytes && count_regions() == 4);
}

static int count_entries(const char *path)
{
    struct dirent **entries;

    return scandir(path, &entries, NULL, NULL) - 2;
}

static void no_traces(void)
{
    int files = count_entries("/proc/self/fd");

    pair("work");
    CHECK(own("work").calls == 1);
    CHECK(count_entries("/proc/self/fd") == files && count_entries(".") == 0);
    CHECK(status_number("Threads:", 10) == 1 && status_number("SigCgt:", 16) == 0);
    CHECK(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
}

static int stop_with_seven(const struct sonde_region *region, void *count)
{
    return count_region(region, count) + 7;
}

static void arguments(void)
{
    struct sonde_region regions[2];
    FILE *full = fopen("/dev/full", "w");
    int visited = 0;

    pair("one");
    pair("other");
    errno = EDOM;
    memset(regions, 0xff, sizeof regions);
    CHECK(sonde_query("one", SONDE_THIS_THREAD, regions,
                      offsetof(struct sonde_region, open_calls)) == 0);
    CHECK(regions[0].calls == 1 && regions[0].open_calls == UINT64_MAX);
    CHECK(sonde_query("one", SONDE_ALL_THREADS, regions, sizeof regions) == 0);
    CHECK(regions[0].thread == 0 && regions[1].calls == 0);
    CHECK(sonde_query("none", SONDE_ALL_THREADS, regions, sizeof *regions) == -ENOENT);
    CHECK(sonde_query(NULL, SONDE_ALL_THREADS, regions, sizeof *regions) == -EINVAL);
    CHECK(sonde_query("one", SONDE_ALL_THREADS, NULL, 0) == -EINVAL);
    CHECK(sonde_visit(stop_with_seven, &visited) == 7 && visited == 1);
    CHECK(sonde_visit(NULL, NULL) == -EINVAL && sonde_print(NULL) == -EINVAL);
    CHECK(sonde_print(full) == -ENOSPC && errno == EDOM);
}

static void many_slips(void)
{
    char name[32];

    for (int i = 0; i < 1000; i++) {
        snprintf(name, sizeof name, "stray_%d", i);
        CHECK(sonde_end(name) == -ENOENT);
    }
}

static void print(void)
{
    sonde_print(stdout);
    sonde_begin("main");
    for (int i = 0; i < 2; i++) {
        sonde_begin("größe");
        sonde_begin("a \"b\"\n\033[2J%s");
        spin(0.001);
        sonde_end("größe");
    }
    sonde_print(stdout);
}

int main(int count, char **words)
{
#define CASE(name)  \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(many_names), CASE(many_levels),    CASE(long_names), CASE(threads),
                 CASE(with_fork),  CASE(with_bare_fork), CASE(memory),     CASE(no_traces),
                 CASE(arguments),  CASE(many_slips),     CASE(print),      CASE(near_names)};

    for (size_t i = 0; count == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(words[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
