/* The loader's calls. Each goes on untouched, once what it may bind leads to the stand-ins. */
#include "preload/loader/twins.h"
#include "preload/loader_x86_64.h"
#include "preload/next.h"
#include "preload/redirect.h"
#include "runtime/core/once.h"
#include "runtime/core/recording.h"

#include <dlfcn.h>
#include <string.h>

NEXT(dlopen);
NEXT(dlmopen);
NEXT(dlsym);
NEXT(dlvsym);

static bool is_any(const char *name)
{
    (void)name;
    return true;
}

static void redirect_first_libc(void)
{
    struct dynamic own = dynamic_of(dynamic_own_map()), libc = next_libc();

    redirect_libc(&libc, &own, is_any);
}

/* It copies some twenty pages, which most processes can do without. */
static void redirect_once(void)
{
    static struct once once;

    if (is_recording())
        run_once(&once, redirect_first_libc);
}

/* Such a library binds to libc what the rest of the program binds to another library, such as an
 * allocator. Those calls have no stand-in. */
static void note_if_passed_by(const struct dynamic *own, Elf64_Sym *symbol, void *libc)
{
    const char *name = dynamic_name(own, symbol);

    if (dynamic_find(libc, name, "") && !next_is_libcs(name))
        redirect_note_failure();
}

static void check_for_deep_binding(void)
{
    struct dynamic own = dynamic_of(dynamic_own_map()), libc = next_libc();

    dynamic_each_function(&own, note_if_passed_by, &libc);
}

static void expect_deep_binding(void)
{
    static struct once once;

    redirect_once();
    if (is_recording())
        run_once(&once, check_for_deep_binding);
}

static void expect_look_up(const void *handle, const char *name)
{
    if (handle == RTLD_DEFAULT || !name)
        return;

    struct dynamic own = dynamic_of(dynamic_own_map());

    if (dynamic_find(&own, name, "") && next_is_libcs(name))
        redirect_once();
}

static void *open_own_runtime(const char *file, int flags)
{
    (void)file;
    return REAL(dlopen)("libsonde.so.1", flags);
}

/* The preload holds the runtime. The loader knows that by its soname, but by a path it would load a
 * second one. */
static bool is_path_of_runtime(const char *file)
{
    const char *slash = strrchr(file, '/');

    return slash && (strcmp(slash, "/libsonde.so") == 0 || strcmp(slash, "/libsonde.so.1") == 0);
}

HOOK void *before_dlopen(const char *file, int flags)
{
    if (file && is_path_of_runtime(file))
        return open_own_runtime;
    if (file && (flags & RTLD_DEEPBIND))
        expect_deep_binding();
    return REAL(dlopen);
}

HOOK void *before_dlmopen(Lmid_t space, const char *file, int flags)
{
    if (file && space == LM_ID_NEWLM)
        twins_expect_namespace();
    else if (file && space == LM_ID_BASE && (flags & RTLD_DEEPBIND))
        expect_deep_binding();
    return REAL(dlmopen);
}

/* Julia and ctypes take MPI's functions from its handle. With a handle, dlsym does not care who
 * calls it. */
static void *look_up_in_mpi(void *handle, const char *name)
{
    struct dynamic wrappers = next_object(EXPORTED_NAME(library_next));
    const Elf64_Sym *next = dynamic_find(&wrappers, EXPORTED_NAME(library_next), "");
    const Elf64_Sym *entry = next ? dynamic_find(&wrappers, name, "") : NULL;
    void *found = REAL(dlsym)(handle, name);
    struct dl_find_object caller;

    if (!found || !entry ||
        (_dl_find_object(__builtin_return_address(0), &caller) == 0 &&
         caller.dlfo_link_map == wrappers.map))
        return found;

    void *(*behind_entry)(const char *) = dynamic_address(&wrappers, next);

    return behind_entry(name) == found ? dynamic_address(&wrappers, entry) : found;
}

HOOK void *before_dlsym(const void *handle, const char *name)
{
    if (name && handle != RTLD_DEFAULT && handle != RTLD_NEXT && strncmp(name, "MPI_", 4) == 0)
        return look_up_in_mpi;
    expect_look_up(handle, name);
    return REAL(dlsym);
}

HOOK void *before_dlvsym(const void *handle, const char *name)
{
    expect_look_up(handle, name);
    return REAL(dlvsym);
}

STAND_BEFORE(dlopen, before_dlopen);
STAND_BEFORE(dlmopen, before_dlmopen);
STAND_BEFORE(dlsym, before_dlsym);
STAND_BEFORE(dlvsym, before_dlvsym);
