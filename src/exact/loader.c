#include "exact/loader.h"

#include "common/base/syscall.h"
#include "exact/engine.h"

#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

/* Forks and walks wait for each other, but not for ever: either may hold what the other needs. */
enum { NAP_NS = 50000, MOST_NAPS = 10000, NOT_WALKED = -1 };

/* Every kind of fork wipes this. */
static struct {
    _Alignas(PAGE_BYTES) atomic_int forks;
    atomic_bool is_checked;
} fresh;

static atomic_int walks;
static atomic_bool may_be_stuck;
static _Thread_local bool is_forking;

static void nap(void)
{
    SYSCALL(nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

/* True in a child that was made during a walk all the same, as by `clone`. */
static bool is_lock_in_doubt(void)
{
    if (!fresh.is_checked) {
        if (walks)
            may_be_stuck = true;
        fresh.is_checked = true;
    }
    return may_be_stuck;
}

static void before_fork(void)
{
    is_forking = true;
    fresh.forks++;
    for (int naps = 0; !is_lock_in_doubt() && walks && naps < MOST_NAPS; naps++)
        nap();
}

static void resume_in_parent(void)
{
    fresh.forks--;
    is_forking = false;
}

static void resume_in_child(void)
{
    fresh.forks = 0;
    is_forking = false;
}

__attribute__((constructor)) static void follow_forks(void)
{
    fresh.is_checked = true;
    SYSCALL(madvise, &fresh, sizeof fresh, MADV_WIPEONFORK);
    pthread_atfork(before_fork, resume_in_parent, resume_in_child);
}

static void begin_walk(void)
{
    for (int naps = 0; !is_forking && naps < MOST_NAPS; naps++) {
        if (!fresh.forks) {
            walks++;
            if (!fresh.forks)
                return;
            walks--;
        }
        nap();
    }
    walks++;
}

static int walk(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    if (is_lock_in_doubt())
        return NOT_WALKED;
    begin_walk();
    int result = dl_iterate_phdr(visit, data);
    walks--;
    return result;
}

static int read_unloads(struct dl_phdr_info *object, size_t size, void *unloads)
{
    (void)size;
    *(unsigned long long *)unloads = object->dlpi_subs;
    return 1;
}

unsigned long long loader_unloads(void)
{
    static _Atomic unsigned long long never_given = ~0ULL;
    unsigned long long unloads = 0;

    return walk(read_unloads, &unloads) == NOT_WALKED ? never_given-- : unloads;
}

static int has_name(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    return strstr(object->dlpi_name, name) != NULL;
}

bool loader_has(const char *name)
{
    return walk(has_name, (void *)name) == 1;
}
