/* What makes the stand-ins of this library into those of another libc: see preload/twin.h. */
#include "preload/twin.h"
#include "common/base/syscall.h"
#include "heap/blocks.h"
#include "preload/loader_x86_64.h"
#include "preload/next.h"
#include "preload/patch.h"
#include "preload/redirect.h"
#include "preload/waits/streams.h"
#include "runtime/lifecycle/process.h"
#include "runtime/lifecycle/thread.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

NEXT(dlmopen);
NEXT(exit);
NEXT(fork);
NEXT(pthread_key_create);
NEXT(pthread_key_delete);

static struct twin_order served;

HOOK void *before_dlmopen(Lmid_t space, const char *file)
{
    if (file && space == LM_ID_NEWLM)
        served.expect_namespace();
    return REAL(dlmopen);
}

STAND_BEFORE(dlmopen, before_dlmopen);

/* A second libc runs neither the first one's destructors nor its fork handlers. */
INTERPOSED void exit(int status)
{
    recording_settle(RAW_ENDED_BY_EXIT);
    REAL(exit)(status);
    __builtin_unreachable();
}

INTERPOSED pid_t fork(void)
{
    pid_t child = REAL(fork)();

    if (child == 0)
        recording_follow_fork();
    return child;
}

static bool is_wanted(const char *name)
{
    return dynamic_find(&served.preload, name, "") || strcmp(name, "exit") == 0 ||
           strcmp(name, "fork") == 0;
}

/* These are needed while the served libc is not yet ready, or is gone. */
static bool is_loaders(const char *name)
{
    return strcmp(name, "_dl_find_object") == 0 || strcmp(name, "getauxval") == 0;
}

/* What a resolver chooses, such as a string function, has no state and stays the first libc's. */
static void rebind_import(const struct dynamic *own, const Elf64_Sym *import, void **slot,
                          void *context)
{
    const char *name = dynamic_name(own, import);
    const Elf64_Sym *symbol = is_loaders(name) ? NULL : dynamic_find(&served.libc, name, "");

    (void)context;
    if (import->st_shndx == SHN_UNDEF && symbol && ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC)
        *slot = dynamic_address(&served.libc, symbol);
}

/* The twin's destructors are struck out, since its libc may be gone by then. */
static bool rebind_imports(const struct dynamic *own)
{
    Elf64_Dyn *destructors = dynamic_entry(own->map, DT_FINI_ARRAYSZ);
    struct patch patch;

    if (!patch_begin(&patch, own->map, own->map->l_ld))
        return false;
    dynamic_each_slot(own, rebind_import, NULL);
    if (destructors)
        destructors->d_un.d_val = 0;
    patch_end(&patch);
    return true;
}

/* Libc reaches its own allocator by symbol, and may have bound a part of it already. */
static void rebind_own_call(const struct dynamic *libc, const Elf64_Sym *symbol, void **slot,
                            void *context)
{
    bool is_bound_to_libc =
        (uintptr_t)*slot >= libc->map->l_addr && *slot < (void *)libc->map->l_ld;

    (void)context;
    if (is_bound_to_libc && symbol->st_shndx != SHN_UNDEF &&
        ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
        *slot = dynamic_address(libc, symbol);
}

/* Most pages are never touched, and stay so. */
static void copy_changed_pages(char *to, const char *from, size_t size)
{
    for (size_t done = 0; done < size; done += PAGE_BYTES) {
        size_t length = size - done < PAGE_BYTES ? size - done : PAGE_BYTES;

        if (memcmp(to + done, from + done, length) != 0)
            memcpy(to + done, from + done, length);
    }
}

/* Puts all variables back as they were before any libc was served. */
static bool start_afresh(const struct link_map *own)
{
    static char *first_values;
    const Elf64_Phdr *fixed = segment_after(own, PT_GNU_RELRO, NULL), *last = NULL;

    for (const Elf64_Phdr *each = NULL; (each = segment_after(own, PT_LOAD, each));)
        last = each;
    if (!fixed || !last)
        return false;

    Elf64_Addr fixed_end = fixed->p_vaddr + fixed->p_memsz;
    Elf64_Addr first = fixed_end > last->p_vaddr ? fixed_end : last->p_vaddr;
    size_t size = last->p_vaddr + last->p_memsz - first;
    char *variables = (char *)(own->l_addr + first);

    if (first_values)
        copy_changed_pages(variables, first_values, size);
    else if ((first_values = map_pages(size)))
        copy_changed_pages(first_values, variables, size);
    return first_values;
}

void twin_serve(const struct twin_order *order)
{
    struct dynamic own = dynamic_of(dynamic_own_map());
    bool is_fresh = start_afresh(own.map);

    served = *order;
    next_keep_to(served.libc.map);
    threads_share_exit_key(REAL(pthread_key_create), REAL(pthread_key_delete));
    if (!is_fresh || !rebind_imports(&own)) {
        redirect_note_failure();
        return;
    }
    if (is_wanted("malloc"))
        blocks_start(0);
    if (is_wanted("read"))
        streams_watch(&served.libc, false);
    redirect_libc(&served.libc, &own, is_wanted);
    dynamic_each_slot(&served.libc, rebind_own_call, NULL);
}

/* The loader loads a file once, and knows it by a device and inode in the private part of its
 * link map. That part ends where the list of the library's names starts. */
static void let_file_be_loaded_again(const struct link_map *map)
{
    struct private_start {
        struct link_map public, *real;
        Lmid_t space;
        uint64_t *names;
    } *start = (struct private_start *)map;
    enum { MOST_WORDS = 512 };
    uint64_t *word = (uint64_t *)(start + 1);
    struct stat file = {0};

    if (start->real != map || start->names < word || start->names > word + MOST_WORDS ||
        SYSCALL(newfstatat, AT_FDCWD, map->l_name, &file, 0) != 0)
        return;
    for (; word + 1 < start->names; word++)
        if (word[0] == file.st_dev && word[1] == file.st_ino)
            word[0] = word[1] = 0;
}

/* The other constructors ask about libc, and any libc gives the same answers. */
__attribute__((constructor(101))) static void start(void)
{
    next_keep_to(next_libc().map);
    let_file_be_loaded_again(dynamic_own_map());
}
