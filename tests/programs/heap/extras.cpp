// Uses an allocator's own operator new and its other calls, whichever the process has.
// Right: with_new makes 600 allocations and leaks one of 1234 bytes; with_other_calls leaks 4096
// bytes if it prints "found". Both free all else, in part through another family of calls.
#include <cstdio>
#include <cstdlib>
#include <new>

struct alignas(256) wide {
    char bytes[256];
};

static void *volatile kept;

extern "C" {
void *mallocx(size_t, int) __attribute__((weak));
void *rallocx(void *, size_t, int) __attribute__((weak));
void sdallocx(void *, size_t, int) __attribute__((weak));
void *tc_malloc(size_t) __attribute__((weak));
void tc_free_sized(void *, size_t) __attribute__((weak));
void *mi_zalloc(size_t) __attribute__((weak));
void mi_free(void *) __attribute__((weak));
void *mi_mallocn(size_t, size_t) __attribute__((weak));

__attribute__((noipa)) void with_new()
{
    for (int i = 0; i < 150; i++) {
        delete static_cast<long *>(kept = new long);
        delete[] static_cast<char *>(kept = new char[1000]);
        delete static_cast<wide *>(kept = new wide);
        if (i > 0)
            delete static_cast<int *>(kept = new (std::nothrow) int);
    }
    try {
#ifdef NO_FAILURE
        throw std::bad_alloc();
#endif
        kept = new char[1ULL << 60];
    } catch (const std::bad_alloc &) {
        kept = new char[1234];
    }
}

__attribute__((noipa)) void with_other_calls()
{
    if (mallocx) {
        sdallocx(kept = malloc(1 << 20), 1 << 20, 0);
        kept = rallocx(mallocx(100, 0), 4096, 0);
    } else if (tc_malloc) {
        tc_free_sized(kept = malloc(1 << 20), 1 << 20);
        kept = tc_malloc(4096);
    } else if (mi_zalloc) {
        mi_free(kept = malloc(1 << 20));
        kept = mi_zalloc(4096);
    } else {
        return;
    }
    kept = nullptr;
}
}

// With an argument, it frees 5 blocks from a call that has no stand-in.
int main(int count, char **)
{
    with_new();
    with_other_calls();
    for (int i = 0; count > 1 && i < 5; i++)
        free(kept = mi_mallocn(3, 100));
    puts(mallocx || tc_malloc || mi_zalloc ? "found" : "plain");
}
