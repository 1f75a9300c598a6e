#include "preload/openmp/guest.h"

#include "common/base/syscall.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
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

/* The value of a dynamic tag, or 0. The loader has made addresses absolute. */
static uintptr_t tag_of(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            for (const ElfW(Dyn) *entry =
                     (void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
                 entry->d_tag != DT_NULL; entry++)
                if (entry->d_tag == tag)
                    return entry->d_un.d_val;
    return 0;
}

static void overwrite(const struct dl_phdr_info *object, uintptr_t offset, ompt_start *value)
{
    uintptr_t page = offset / PAGE_BYTES * PAGE_BYTES;
    bool is_sealed = false;

    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        is_sealed |= part->p_type == PT_GNU_RELRO && offset >= part->p_vaddr &&
                     page + PAGE_BYTES <= part->p_vaddr + part->p_memsz;
    }
    page += object->dlpi_addr;
    if (is_sealed && SYSCALL(mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
        return;
    *(ompt_start **)(object->dlpi_addr + offset) = value;
    if (is_sealed)
        SYSCALL(mprotect, page, PAGE_BYTES, PROT_READ);
}

/* The OpenMP library calls a weak definition of its own, through its linkage table. */
static int redirect(struct dl_phdr_info *object, size_t size, void *start)
{
    const ElfW(Rela) *slots = (void *)tag_of(object, DT_JMPREL);
    const ElfW(Sym) *symbols = (void *)tag_of(object, DT_SYMTAB);
    const char *names = (void *)tag_of(object, DT_STRTAB);
    size_t count = tag_of(object, DT_PLTRELSZ) / sizeof *slots;

    (void)size;
    for (size_t i = 0; slots && symbols && names && i < count; i++)
        if (strcmp(names + symbols[ELF64_R_SYM(slots[i].r_info)].st_name, start_name) == 0)
            overwrite(object, slots[i].r_offset, (ompt_start *)start);
    return 0;
}

void guest_displace(ompt_start *start)
{
    ompt_start *first = (ompt_start *)dlsym(RTLD_DEFAULT, start_name);

    if (first == start)
        return;
    displaced = first;
    dl_iterate_phdr(redirect, (void *)start);
}
