/* dlclose runs the exit functions that were registered under the object's __dso_handle. That symbol
 * is hidden, but it is a word of the object's data that holds its own address. An object in which
 * it cannot be told is kept loaded instead. */
#include "runtime/counters/sde/unload.h"

#include "runtime/core/objects.h"
#include "runtime/counters/plugins.h"
#include "runtime/counters/sde/event.h"

#include <dlfcn.h>
#include <errno.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's name */
int __cxa_atexit(void (*function)(void *), void *argument, void *dso_handle);

/* An empty circular list looks like the handle too, so each such word is taken for it. */
enum { MOST_HANDLES = 32 };

struct sde_object {
    uintptr_t start, end;
    const char *path;
    _Atomic bool is_gone;
    struct sde_object *next;
};

static struct sde_object *objects;
static _Atomic bool is_exiting;

/* How many there are; the first MOST_HANDLES are stored. */
static size_t find_handles(const struct loaded_object *loaded, void **handles)
{
    size_t count = 0;

    for (size_t i = 0; i < loaded->segment_count; i++) {
        const Elf64_Phdr *segment = &loaded->segments[i];
        uintptr_t start = loaded->bias + segment->p_vaddr, end = start + segment->p_filesz;

        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        for (uintptr_t at = (start + sizeof at - 1) & -sizeof at; at + sizeof at <= end;
             at += sizeof at)
            if (*(const volatile uintptr_t *)at == at && count++ < MOST_HANDLES)
                handles[count - 1] = (void *)at;
    }
    return count;
}

/* The loader would end a child that was forked while it was at work. */
static void keep_loaded(const struct sde_object *object)
{
    if (!plugins_is_loader_torn())
        dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static void note_exit(void *unused)
{
    (void)unused;
    is_exiting = true;
}

static void on_unload(void *context)
{
    struct sde_object *object = context;

    if (object->is_gone)
        return;
    if (is_exiting) { /* later exit functions may still read the events, or call dlclose */
        keep_loaded(object);
        return;
    }
    object->is_gone = true;
    for (struct sde_event *event = sde_next(NULL); event; event = sde_next(event)) {
        uintptr_t address = (uintptr_t)event->definition.address;

        if (event->object == object)
            sde_withdraw_unloaded(event, address >= object->start && address < object->end);
    }
}

static void arrange_notice(struct sde_object *object, const struct loaded_object *loaded)
{
    void *handles[MOST_HANDLES];
    size_t count = find_handles(loaded, handles);
    bool is_arranged = count > 0 && count <= MOST_HANDLES;

    for (size_t i = 0; i < count && is_arranged; i++)
        is_arranged = __cxa_atexit(on_unload, object, handles[i]) == 0;
    /* Registered last, so exit runs it first; dlclose does not run it. */
    if (!is_arranged || __cxa_atexit(note_exit, NULL, NULL) != 0)
        keep_loaded(object);
}

const struct sde_object *sde_watch_object(const void *address, const void *fallback)
{
    struct loaded_object loaded;

    if ((!object_at(address, &loaded) && !object_at(fallback, &loaded)) || !*loaded.path)
        return NULL;
    struct sde_object fresh = {loaded.start, loaded.end, loaded.path, false, NULL};
    int saved = errno;

    sde_lock();
    struct sde_object *object = objects;
    while (object && (object->is_gone || object->start != fresh.start))
        object = object->next;
    bool is_new = !object;
    if (is_new && (object = sde_allocate(sizeof *object))) {
        fresh.next = objects;
        *object = fresh;
        objects = object;
    }
    sde_unlock();

    if (!object)
        keep_loaded(&fresh);
    else if (is_new)
        arrange_notice(object, &loaded);
    errno = saved;
    return object;
}
