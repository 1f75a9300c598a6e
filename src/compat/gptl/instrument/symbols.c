#include "compat/gptl/instrument/symbols.h"

#include "common/base/hash.h"
#include "common/base/syscall.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* An object's first bytes hold its program headers and build id, and are never relocated. */
enum { HEAD_SIZE = 1024 };

struct slot {
    uintptr_t offset;
    const char *name;
};

struct object {
    struct object *next;
    struct slot *slots; /* a hash table by offset, never full; NULL if the file gave none */
    size_t slot_count;
    char head[HEAD_SIZE];
    char name[];
};

struct file {
    char *bytes;
    size_t size;
};

static struct object *objects;

/* Fails if the path no longer leads to the object that was loaded. */
static bool map_file(struct file *file, const char *path, const char *head)
{
    struct stat status;
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;

    if (descriptor < 0)
        return false;
    file->size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    file->bytes = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file->bytes == MAP_FAILED)
        return false;
    if (file->size >= HEAD_SIZE && memcmp(file->bytes, head, HEAD_SIZE) == 0)
        return true;
    munmap(file->bytes, file->size);
    return false;
}

static const void *part_of(const struct file *file, size_t offset, size_t size)
{
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static const Elf64_Shdr *section_at(const struct file *file, size_t index)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->bytes;
    const Elf64_Shdr *all = part_of(file, header->e_shoff, header->e_shnum * sizeof *all);

    return all && index < header->e_shnum ? &all[index] : NULL;
}

static const Elf64_Shdr *section_of_type(const struct file *file, uint32_t type)
{
    const Elf64_Shdr *section;

    for (size_t i = 0; (section = section_at(file, i)); i++)
        if (section->sh_type == type)
            return section;
    return NULL;
}

static struct slot *slot_for(const struct object *object, uintptr_t offset)
{
    size_t index = hash_number(offset) % object->slot_count;

    while (object->slots[index].name && object->slots[index].offset != offset)
        index = (index + 1) % object->slot_count;
    return &object->slots[index];
}

static void index_symbols(struct object *object, const struct file *file)
{
    const Elf64_Shdr *table = section_of_type(file, SHT_SYMTAB);

    if (!table)
        table = section_of_type(file, SHT_DYNSYM);
    const Elf64_Shdr *strings = table ? section_at(file, table->sh_link) : NULL;
    if (!strings)
        return;
    const Elf64_Sym *symbols = part_of(file, table->sh_offset, table->sh_size);
    const char *names = part_of(file, strings->sh_offset, strings->sh_size);
    if (!symbols || !names || !strings->sh_size || names[strings->sh_size - 1] != '\0')
        return;

    size_t count = table->sh_size / sizeof *symbols;
    object->slot_count = 2 * count + 1;
    object->slots = map_pages(object->slot_count * sizeof *object->slots);
    /* Local symbols come first, so a global name replaces its local aliases. */
    for (const Elf64_Sym *symbol = symbols; object->slots && symbol < symbols + count; symbol++)
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_value && symbol->st_name &&
            symbol->st_name < strings->sh_size)
            *slot_for(object, symbol->st_value) =
                (struct slot){symbol->st_value, names + symbol->st_name};
}

static void read_symbols(struct object *object)
{
    struct file file;
    bool is_mapped = *object->name
                         ? map_file(&file, object->name, object->head)
                         : map_file(&file, "/proc/self/exe", object->head) ||
                               map_file(&file, (const char *)getauxval(AT_EXECFN), object->head);

    if (is_mapped)
        index_symbols(object, &file);
    if (is_mapped && !object->slots)
        munmap(file.bytes, file.size);
}

static const struct object *object_for(const struct dl_find_object *found)
{
    const char *name = found->dlfo_link_map->l_name;
    /* Of a program with gaps between its segments, the loader gives only one segment. */
    const void *head =
        *name ? found->dlfo_map_start : (void *)(getauxval(AT_PHDR) & ~(getauxval(AT_PAGESZ) - 1));
    struct object *object;

    for (object = objects; object; object = object->next)
        if (strcmp(object->name, name) == 0 && memcmp(object->head, head, HEAD_SIZE) == 0)
            return object;
    size_t name_size = strlen(name) + 1;
    object = map_pages(sizeof *object + name_size);
    if (!object)
        return NULL;
    memcpy(object->name, name, name_size);
    memcpy(object->head, head, HEAD_SIZE);
    read_symbols(object);
    object->next = objects;
    objects = object;
    return object;
}

struct symbol symbol_at(void *function)
{
    struct dl_find_object found;
    const struct object *object = _dl_find_object(function, &found) ? NULL : object_for(&found);

    if (!object)
        return (struct symbol){NULL, "", (uintptr_t)function};
    uintptr_t offset = (uintptr_t)function - found.dlfo_link_map->l_addr;
    return (struct symbol){object->slots ? slot_for(object, offset)->name : NULL, object->name,
                           offset};
}

const char *object_name_at(void *function)
{
    struct dl_find_object found;

    return _dl_find_object(function, &found) ? "" : found.dlfo_link_map->l_name;
}
