#include "runtime/core/objects.h"

#include "common/base/syscall.h"
#include "runtime/unwind/memory.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

/* The list may have any shape in a child that was forked while it changed. */
enum { OBJECTS_MOST = 1 << 16 };

/* The loader goes on reporting an object for a moment after it has unmapped it. */
static bool copy_if_mapped(void *to, uintptr_t from, size_t size)
{
    if (!memory_readable(&(struct memory){0}, from, size))
        return false;
    memcpy(to, (const void *)from, size);
    return true;
}

static void copy_segments(struct loaded_object *object)
{
    Elf64_Ehdr header;
    uintptr_t table;
    size_t count;

    if (object->map == _r_debug.r_map) {
        table = getauxval(AT_PHDR);
        count = getauxval(AT_PHNUM);
    } else if (copy_if_mapped(&header, object->start, sizeof header) &&
               memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
        table = object->start + header.e_phoff;
        count = header.e_phnum;
    } else {
        return;
    }
    count = count < OBJECT_SEGMENTS_MOST ? count : OBJECT_SEGMENTS_MOST;
    if (copy_if_mapped(object->segments, table, count * sizeof *object->segments))
        object->segment_count = count;
}

bool object_at(const void *address, struct loaded_object *object)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)address, &found) != 0 || !found.dlfo_link_map)
        return false;
    *object = (struct loaded_object){
        .map = found.dlfo_link_map,
        .path = found.dlfo_link_map->l_name,
        .bias = found.dlfo_link_map->l_addr,
        .start = (uintptr_t)found.dlfo_map_start,
        .end = (uintptr_t)found.dlfo_map_end,
    };
    copy_segments(object);
    return true;
}

int objects_visit(object_visitor *visitor, void *context)
{
    const struct link_map *map = _r_debug.r_map;
    struct link_map copy;
    int result = 0;

    for (size_t steps = 0; result == 0 && steps < OBJECTS_MOST; steps++, map = copy.l_next) {
        struct loaded_object object;

        if (!copy_if_mapped(&copy, (uintptr_t)map, sizeof copy))
            break;
        if (object_at(copy.l_ld, &object) && object.map == map && object.segment_count)
            result = visitor(&object, context);
    }
    return result;
}

/* Whatever dlopen adds comes after the loader itself. */
bool object_is_permanent(const struct loaded_object *object)
{
    const struct link_map *map = _r_debug.r_map;

    while (map && map != object->map && (map->l_addr != _r_debug.r_ldbase || !map->l_prev))
        map = map->l_next;
    return map == object->map;
}

const Elf64_Dyn *object_entry(const struct loaded_object *object, Elf64_Sxword tag,
                              const Elf64_Dyn *previous)
{
    for (const Elf64_Dyn *entry = previous ? previous + 1 : object->map->l_ld;
         entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

/* The loader has added the bias, unless the section is read-only. */
const void *object_table(const struct loaded_object *object, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = object_entry(object, tag, NULL);
    uintptr_t value = entry ? entry->d_un.d_ptr : 0;

    return entry ? (const void *)(value < object->bias ? value + object->bias : value) : NULL;
}

static void overwrite(const struct loaded_object *object, uintptr_t offset, uintptr_t value)
{
    uintptr_t page = offset / PAGE_BYTES * PAGE_BYTES;
    bool is_sealed = false;

    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *part = &object->segments[i];
        is_sealed |= part->p_type == PT_GNU_RELRO && offset >= part->p_vaddr &&
                     page + PAGE_BYTES <= part->p_vaddr + part->p_memsz;
    }
    page += object->bias;
    if (is_sealed && SYSCALL(mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
        return;
    *(uintptr_t *)(object->bias + offset) = value;
    if (is_sealed)
        SYSCALL(mprotect, page, PAGE_BYTES, PROT_READ);
}

void object_rebind(const struct loaded_object *object, const char *name, uintptr_t function)
{
    const Elf64_Rela *slots = object_table(object, DT_JMPREL);
    const Elf64_Sym *symbols = object_table(object, DT_SYMTAB);
    const char *names = object_table(object, DT_STRTAB);
    const Elf64_Dyn *size = object_entry(object, DT_PLTRELSZ, NULL);

    if (!slots || !symbols || !names || !size)
        return;
    for (size_t i = 0; i < size->d_un.d_val / sizeof *slots; i++)
        if (strcmp(names + symbols[ELF64_R_SYM(slots[i].r_info)].st_name, name) == 0)
            overwrite(object, slots[i].r_offset, function);
}
