/* Takes libc's functions by dlsym, as jemalloc and ctypes do. Built with -DLIBRARY it is a library
 * whose constructor does so with RTLD_NEXT; else it asks libc's handle.
 * Right: found_thread burns 100 ms; use_pointers leaks 4321 bytes and sleeps once. */
#define _GNU_SOURCE
#include "../burn.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#define FOUND(name) ((__typeof__(name) *)dlsym(scope, #name))

NAMED static void *found_thread(void *unused)
{
    BURN(100 * MS);
    return unused;
}

NAMED static void use_pointers(void *scope)
{
    pthread_t thread;

    CHECK(FOUND(pthread_create)(&thread, NULL, found_thread, NULL) == 0);
    pthread_join(thread, NULL);
    CHECK(FOUND(malloc)(4321));
    FOUND(free)(malloc(99));
    FOUND(usleep)(10000);
    KEEP_FRAME();
}

#ifdef LIBRARY
/* It wraps a call itself, and must get libc's function, not a way back here. */
int nanosleep(const struct timespec *time, struct timespec *left)
{
    void *scope = RTLD_NEXT;

    puts("wrapped");
    return FOUND(nanosleep)(time, left);
}

__attribute__((constructor)) static void construct(void)
{
    use_pointers(RTLD_NEXT);
    nanosleep(&(struct timespec){0, 1000}, NULL);
}
#else
int main(void)
{
    use_pointers(dlopen("libc.so.6", RTLD_LAZY));
}
#endif
