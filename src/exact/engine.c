#include "exact/engine.h"

#include "common/base/syscall.h"

#include <linux/futex.h>

enum { SLAB_BYTES = 1 << 20 };
enum { FREE, HELD, WANTED };

struct engine engine;

/* A fork by a thread that is not translated wipes this, so its child finds the lock free. */
static struct {
    _Alignas(PAGE_BYTES) _Atomic int state;
} lock;

void engine_lock(void)
{
    if (atomic_compare_exchange_strong(&lock.state, &(int){FREE}, HELD))
        return;
    while (atomic_exchange(&lock.state, WANTED) != FREE)
        SYSCALL(futex, &lock.state, FUTEX_WAIT_PRIVATE, WANTED);
}

void engine_unlock(void)
{
    if (atomic_exchange(&lock.state, FREE) == WANTED)
        SYSCALL(futex, &lock.state, FUTEX_WAKE_PRIVATE, 1);
}

void *engine_allocate(size_t size)
{
    static char *next;
    static size_t left;

    size = (size + 7) & ~(size_t)7;
    if (size > left) {
        size_t slab = size > SLAB_BYTES ? size : SLAB_BYTES;
        char *fresh = map_pages(slab);
        if (!fresh)
            return NULL;
        next = fresh;
        left = slab;
    }
    left -= size;
    next += size;
    return next - size;
}

bool engine_init(void)
{
    SYSCALL(madvise, &lock, sizeof lock, MADV_WIPEONFORK);
    __builtin_cpu_init();
    engine.has_fast_loop = __builtin_cpu_is("amd");
    if (!engine.counters)
        engine.counters = map_pages(COUNTERS_MOST * sizeof *engine.counters);
    if (!engine.tables)
        engine.tables =
            mapped_or_null(SYSCALL(mmap, NULL, sizeof *engine.tables, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0));
    return engine.counters && engine.tables;
}
