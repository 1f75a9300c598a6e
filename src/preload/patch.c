#include "preload/patch.h"

#include "common/base/syscall.h"

#include <dlfcn.h>
#include <sys/auxv.h>

/* The loader does not yet report a library that it is still relocating. */
static const Elf64_Ehdr *header_of_library(const struct link_map *map)
{
    struct dl_find_object found;

    return _dl_find_object(map->l_ld, &found) == 0 ? found.dlfo_map_start : (void *)map->l_addr;
}

const Elf64_Phdr *segment_after(const struct link_map *map, unsigned type,
                                const Elf64_Phdr *previous)
{
    const Elf64_Ehdr *header = map == _r_debug.r_map ? NULL : header_of_library(map);
    const Elf64_Phdr *first = header ? (const Elf64_Phdr *)((const char *)header + header->e_phoff)
                                     : (const Elf64_Phdr *)getauxval(AT_PHDR);
    const Elf64_Phdr *end = first + (header ? header->e_phnum : getauxval(AT_PHNUM));

    for (const Elf64_Phdr *segment = previous ? previous + 1 : first; segment < end; segment++)
        if (segment->p_type == type)
            return segment;
    return NULL;
}

static bool holds(struct patch *patch, const struct link_map *map, const Elf64_Phdr *segment,
                  uintptr_t place)
{
    uintptr_t start = map->l_addr + segment->p_vaddr, end = start + segment->p_memsz;
    unsigned flags = segment->p_flags;

    /* The loader leaves the last, partial page of the relocated part writable. */
    end += segment->p_type == PT_LOAD ? PAGE_BYTES - 1 : 0;
    *patch = (struct patch){
        .start = start - start % PAGE_BYTES,
        .end = end - end % PAGE_BYTES,
        .protection =
            segment->p_type == PT_GNU_RELRO
                ? PROT_READ
                : PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0),
    };
    return place >= patch->start && place < patch->end;
}

static bool protect(const struct patch *patch, int protection)
{
    return (patch->protection & PROT_WRITE) ||
           SYSCALL(mprotect, patch->start, patch->end - patch->start, protection) == 0;
}

bool patch_begin(struct patch *patch, const struct link_map *map, const void *place)
{
    const Elf64_Phdr *segment = segment_after(map, PT_GNU_RELRO, NULL);

    if (!segment || !holds(patch, map, segment, (uintptr_t)place))
        for (segment = NULL; (segment = segment_after(map, PT_LOAD, segment));)
            if (holds(patch, map, segment, (uintptr_t)place))
                break;
    return segment && protect(patch, patch->protection | PROT_WRITE);
}

void patch_end(const struct patch *patch)
{
    protect(patch, patch->protection);
}
