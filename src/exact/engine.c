#include "exact/engine.h"

#include "common/base/syscall.h"
#include "exact/origin.h"

#include <asm/prctl.h>
#include <limits.h>
#include <linux/futex.h>

enum { SLAB_BYTES = 1 << 20 };
enum { FREE, HELD, WANTED };

struct engine engine;

/* A fork wipes this, so its child finds the lock free. */
static struct {
    _Alignas(PAGE_BYTES) _Atomic int state;
    atomic_bool is_known_whole;
} lock;

static atomic_bool is_held; /* which a fork keeps */

static atomic_bool may_be_stopped;

static char *slab_next;
static size_t slab_left;

__attribute__((constructor)) static void prepare_lock(void)
{
    SYSCALL(madvise, &lock, sizeof lock, MADV_WIPEONFORK);
}

/* Zydis and libc read their stack guard through the thread pointer. A holder of the lock that has
 * none borrows this. */
static uintptr_t lent_block[8], own_pointer;
static bool is_lent;

static bool leads_nowhere(uintptr_t pointer)
{
    uintptr_t words[sizeof lent_block / sizeof *lent_block];

    return read_memory(words, pointer, sizeof words) != sizeof words;
}

void engine_note_thread_pointer(uintptr_t pointer)
{
    engine.has_bare_threads |= leads_nowhere(pointer);
}

static void lend_thread_pointer(void)
{
    is_lent = SYSCALL(arch_prctl, ARCH_GET_FS, &own_pointer) == 0 && leads_nowhere(own_pointer) &&
              SYSCALL(arch_prctl, ARCH_SET_FS, lent_block) == 0;
}

void engine_lock(void)
{
    if (!atomic_compare_exchange_strong(&lock.state, &(int){FREE}, HELD))
        while (atomic_exchange(&lock.state, WANTED) != FREE)
            SYSCALL(futex, &lock.state, FUTEX_WAIT_PRIVATE, WANTED);
    if (atomic_exchange(&is_held, true))
        engine.is_torn = true;
    if (engine.has_bare_threads)
        lend_thread_pointer();
}

bool engine_is_known_whole(void)
{
    return lock.is_known_whole;
}

void engine_unlock(void)
{
    if (is_lent)
        SYSCALL(arch_prctl, ARCH_SET_FS, own_pointer);
    is_lent = false;
    lock.is_known_whole = !engine.is_torn;
    is_held = false;
    if (atomic_exchange(&lock.state, FREE) == WANTED)
        SYSCALL(futex, &lock.state, FUTEX_WAKE_PRIVATE, may_be_stopped ? INT_MAX : 1);
}

void engine_expect_stops(void)
{
    may_be_stopped = true;
    lock.state = WANTED;
}

void *engine_allocate(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size > slab_left) {
        size_t slab = size > SLAB_BYTES ? size : SLAB_BYTES;
        char *fresh = map_pages(slab);
        if (!fresh)
            return NULL;
        slab_next = fresh;
        slab_left = slab;
    }
    slab_left -= size;
    slab_next += size;
    return slab_next - size;
}

bool engine_init(void)
{
    slab_left = 0;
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
