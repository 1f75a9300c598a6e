#include "preload/openmp/guest.h"

#include "runtime/core/objects.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char start_name[] = "ompt_start_tool";

ompt_function *guest_callbacks[OMPT_EVENTS];

static struct ompt_tool *guest;
static ompt_start *displaced;
static ompt_function *const *own_callbacks;
static ompt_lookup *library_lookup;

static struct ompt_tool *start_in(void *scope, unsigned version, const char *library)
{
    ompt_start *start = (ompt_start *)dlsym(scope, start_name);

    return start ? start(version, library) : NULL;
}

struct ompt_tool *guest_find(unsigned version, const char *library)
{
    struct ompt_tool *tool =
        displaced ? displaced(version, library) : start_in(RTLD_NEXT, version, library);

    for (const char *list = getenv("OMP_TOOL_LIBRARIES"); !tool && list && *list;) {
        char path[PATH_MAX] = "";
        size_t length = strcspn(list, ":");

        memcpy(path, list, length < sizeof path ? length : 0);
        list += length + (list[length] == ':');
        void *handle = path[0] ? dlopen(path, RTLD_LAZY) : NULL;
        if (handle && !(tool = start_in(handle, version, library)))
            dlclose(handle);
    }
    dlerror();
    return tool;
}

static int set_callback(enum ompt_event event, ompt_function *callback)
{
    if ((unsigned)event < OMPT_EVENTS) {
        guest_callbacks[event] = callback;
        if (own_callbacks[event])
            return OMPT_SET_ALWAYS;
    }
    return ((ompt_set_callback *)library_lookup("ompt_set_callback"))(event, callback);
}

static int get_callback(enum ompt_event event, ompt_function **callback)
{
    if ((unsigned)event >= OMPT_EVENTS || !own_callbacks[event])
        return ((ompt_get_callback *)library_lookup("ompt_get_callback"))(event, callback);
    if (guest_callbacks[event])
        *callback = guest_callbacks[event];
    return guest_callbacks[event] != NULL;
}

static ompt_function *guest_lookup(const char *name)
{
    if (strcmp(name, "ompt_set_callback") == 0)
        return (ompt_function *)set_callback;
    if (strcmp(name, "ompt_get_callback") == 0)
        return (ompt_function *)get_callback;
    return library_lookup(name);
}

void guest_initialize(struct ompt_tool *tool, ompt_function *const own[OMPT_EVENTS],
                      ompt_lookup *lookup, int device)
{
    own_callbacks = own;
    library_lookup = lookup;
    if (tool->initialize(guest_lookup, device, &tool->data)) {
        guest = tool;
        return;
    }
    for (int event = 0; event < OMPT_EVENTS; event++)
        if (guest_callbacks[event])
            set_callback(event, NULL);
}

void guest_finalize(void)
{
    if (guest && guest->finalize)
        guest->finalize(&guest->data);
}

/* The OpenMP library calls a weak definition of its own, through its linkage table. */
static int redirect(const struct loaded_object *object, void *start)
{
    object_rebind(object, start_name, (uintptr_t)start);
    return 0;
}

void guest_displace(ompt_start *start)
{
    ompt_start *first = (ompt_start *)dlsym(RTLD_DEFAULT, start_name);

    if (first == start)
        return;
    displaced = first;
    objects_visit(redirect, (void *)start);
}
