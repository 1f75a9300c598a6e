/* What the unwinder's tests share. */
#ifndef SONDE_TESTS_UNWIND_SUPPORT_H
#define SONDE_TESTS_UNWIND_SUPPORT_H

#include "runtime/unwind/unwind.h"
#include "shapes.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include <cmocka.h>

#define CALLERS_UNKNOWN raw_frame_make(RAW_OBJECT_MARKER, RAW_MARKER_CALLERS_UNKNOWN)

static inline struct stack_bounds own_stack(void)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;

    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    return (struct stack_bounds){(uintptr_t)low, (uintptr_t)low + size};
}

static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return *state >> 32 | *state << 32;
}

static inline void *libc_function(const char *name)
{
    return dlsym(dlopen("libc.so.6", RTLD_NOW), name); /* not a sanitizer's wrapper */
}

struct library {
    void *handle;
    shapes_function *run;
};

static inline struct library open_path(const char *path)
{
    struct library library = {.handle = dlopen(path, RTLD_LAZY)};

    assert_non_null(library.handle);
    library.run = (shapes_function *)dlsym(library.handle, "run");
    assert_non_null(library.run);
    return library;
}

/* One of the libraries that libraries.cmake builds. */
static inline struct library open_library(const char *name)
{
    char path[4096];

    snprintf(path, sizeof path, "%s/%s.so", UNWIND_LIBRARIES, name);
    return open_path(path);
}

#endif
