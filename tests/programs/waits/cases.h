/* A program whose argument names one of its cases. */
#ifndef CASES_H
#define CASES_H

#define _GNU_SOURCE
#include "../burn.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct test_case {
    const char *name;
    void (*run)(void);
};

#define CASE(name)  \
    {               \
#name, name \
    }
#define MAIN(...)                                                   \
    int main(int count, char **words)                               \
    {                                                               \
        static const struct test_case cases[] = {__VA_ARGS__};      \
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)   \
            if (count == 2 && strcmp(words[1], cases[i].name) == 0) \
                return cases[i].run(), 0;                           \
        return 2;                                                   \
    }

static inline pthread_t start(void *(*routine)(void *), void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

#endif
