#include "runtime/unwind/object.h"

#include "common/base/bulky.h"
#include "common/base/hash.h"
#include "common/base/map_once.h"
#include "common/base/syscall.h"
#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/go_x86_64.h"
#include "runtime/unwind/object_path.h"
#include "runtime/unwind/startup.h"

#include <stdatomic.h>
#include <string.h>

enum { RESERVED_OBJECTS = 16, BLOCK_OBJECTS = PAGE_BYTES / sizeof(void *) };

typedef const struct object *_Atomic object_slot;

/* Filled from 1 upwards, with no gaps. Each block but the first is mapped when it is reached. */
BULKY static object_slot first_block[BLOCK_OBJECTS];
BULKY static void *_Atomic later_blocks[RAW_OBJECT_MARKER / BLOCK_OBJECTS + 1];

static object_slot *block_of(uint32_t number)
{
    return number < BLOCK_OBJECTS ? first_block : later_blocks[number / BLOCK_OBJECTS];
}

static object_slot *make_slot(uint32_t number)
{
    object_slot *block = block_of(number);

    if (!block)
        block = map_once(&later_blocks[number / BLOCK_OBJECTS], PAGE_BYTES);
    return block ? &block[number % BLOCK_OBJECTS] : NULL;
}

const struct object *object_numbered(uint32_t number)
{
    object_slot *block = block_of(number);

    return block ? atomic_load_explicit(&block[number % BLOCK_OBJECTS], memory_order_acquire)
                 : NULL;
}

const struct code_object *unwind_object(uint32_t number)
{
    const struct object *object = number < RAW_OBJECT_MARKER ? object_numbered(number) : NULL;

    return object ? &object->described : NULL;
}

const struct segment *object_segment(const struct object *object, uint64_t address, unsigned flag)
{
    for (uint32_t i = 0; i < object->segment_count; i++) {
        const struct segment *segment = &object->segments[i];

        if (address >= segment->start && address < segment->end && segment->flags & flag)
            return segment;
    }
    return NULL;
}

/* The bytes that a program header names, as far as they are mapped. */
static struct cursor contents(const struct object *object, uintptr_t bias, const Elf64_Phdr *header)
{
    const struct segment *segment = object_segment(object, header->p_vaddr, PF_R);

    if (!segment)
        return cursor_over(0, 0);

    uint64_t room = segment->end - header->p_vaddr;
    uintptr_t start = bias + header->p_vaddr;

    return cursor_over(start, start + (header->p_memsz < room ? header->p_memsz : room));
}

static void read_notes(struct object *object, uintptr_t bias, const Elf64_Phdr *header)
{
    struct cursor notes = contents(object, bias, header);
    uintptr_t padding = header->p_align == 8 ? 7 : 3;

    while (cursor_left(&notes) > 0) {
        uint64_t name_size = cursor_unsigned(&notes, 4);
        uint64_t size = cursor_unsigned(&notes, 4);
        uint64_t type = cursor_unsigned(&notes, 4);
        struct cursor name = cursor_take(&notes, name_size);

        cursor_take(&notes, -(uintptr_t)notes.at & padding);

        struct cursor id = cursor_take(&notes, size);

        object->has_go_note |=
            !id.failed && name_size >= sizeof "Go" && memcmp(name.at, "Go", sizeof "Go") == 0;
        if (!id.failed && !object->described.build_id_size && type == NT_GNU_BUILD_ID &&
            name_size == sizeof ELF_NOTE_GNU &&
            memcmp(name.at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            object->described.build_id_size = size < RAW_BUILD_ID_BYTES ? size : RAW_BUILD_ID_BYTES;
            memcpy(object->described.build_id, id.at, object->described.build_id_size);
            object->build_id_address = (uintptr_t)id.at - bias;
        }
        cursor_take(&notes, -(uintptr_t)notes.at & padding);
    }
}

static void locate_tables(struct object *object, uintptr_t bias, const Elf64_Phdr *header)
{
    struct cursor index = contents(object, bias, header);
    uintptr_t start = eh_frame_start((uintptr_t)index.at, (uintptr_t)index.end);
    const struct segment *segment = start ? object_segment(object, start - bias, PF_R) : NULL;

    if (!segment)
        return;
    object->header = (uintptr_t)index.at - bias;
    object->header_end = (uintptr_t)index.end - bias;
    object->tables_start = segment->start;
    object->tables_end = segment->end;
}

static void read_program_headers(struct object *object, uintptr_t bias, const Elf64_Phdr *headers,
                                 size_t count)
{
    for (const Elf64_Phdr *header = headers; header < headers + count; header++)
        if (header->p_type == PT_LOAD && object->segment_count < MAX_SEGMENTS)
            object->segments[object->segment_count++] = (struct segment){
                header->p_vaddr, header->p_vaddr + header->p_filesz, header->p_flags};
    for (const Elf64_Phdr *header = headers; header < headers + count; header++) {
        if (header->p_type == PT_NOTE)
            read_notes(object, bias, header);
        else if (header->p_type == PT_GNU_EH_FRAME)
            locate_tables(object, bias, header);
    }
}

/* patchelf and its like move the program headers to the file's end, which a later segment maps.
 * The loader's own pointer to them is private, so that segment is found by its contents. */
static const Elf64_Phdr *find_program_headers(const Elf64_Ehdr *elf,
                                              const struct dl_find_object *found,
                                              struct memory *memory)
{
    const struct link_map *map = found->dlfo_link_map;
    size_t size = elf->e_phnum * sizeof(Elf64_Phdr);

    if (elf->e_phoff % _Alignof(Elf64_Phdr) != 0)
        return NULL;
    for (uintptr_t at = (uintptr_t)elf + elf->e_phoff;
         at > (uintptr_t)elf && at < (uintptr_t)found->dlfo_map_end; at += PAGE_BYTES) {
        const Elf64_Phdr *headers = (const Elf64_Phdr *)at;

        if (!memory_readable(memory, at, size))
            continue;
        for (size_t i = 0; i < elf->e_phnum; i++)
            if (headers[i].p_type == PT_DYNAMIC &&
                map->l_addr + headers[i].p_vaddr == (uintptr_t)map->l_ld)
                return headers;
    }
    return NULL;
}

static void describe_vdso(struct object *object, const Elf64_Ehdr *elf, struct memory *memory)
{
    /* The section headers come last, past the loaded segment. */
    size_t size = elf->e_shoff + elf->e_shnum * sizeof(Elf64_Shdr);

    memcpy(object->path, "[vdso]", sizeof "[vdso]");
    if (size < object->segments[0].end || !memory_readable(memory, (uintptr_t)elf, size))
        size = object->segments[0].end;
    object->described.image = elf;
    object->described.image_size = size;
}

/* Returns its ELF header, or NULL if that is unreadable. The program's is not needed. */
static const Elf64_Ehdr *read_headers(struct object *object, const struct dl_find_object *found,
                                      struct memory *memory)
{
    const struct link_map *map = found->dlfo_link_map;
    const Elf64_Ehdr *elf = found->dlfo_map_start;

    /* For a program with gaps between its segments, the loader gives one segment's range. */
    if (map == startup.program) {
        read_program_headers(object, map->l_addr, startup.program_headers,
                             startup.program_header_count);
        return elf;
    }
    if (map->l_addr == startup.loader_bias)
        elf = (const Elf64_Ehdr *)startup.loader_bias;
    if (!memory_readable(memory, (uintptr_t)elf, sizeof *elf) ||
        memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;

    const Elf64_Phdr *headers = find_program_headers(elf, found, memory);

    if (headers)
        read_program_headers(object, map->l_addr, headers, elf->e_phnum);
    if (map->l_addr == startup.loader_bias)
        object->loader_entry = elf->e_entry;
    return elf;
}

static bool describe(struct object *object, const struct dl_find_object *found, bool is_just_loaded,
                     struct memory *memory)
{
    const Elf64_Ehdr *elf = read_headers(object, found, memory);

    object->described.path = object->path;
    if (elf && elf == startup.vdso)
        describe_vdso(object, elf, memory);
    else if (elf)
        object_find_file(object, found->dlfo_link_map, is_just_loaded);
    if (object->has_go_note)
        object->go_module = go_find_module(object, found->dlfo_link_map->l_addr);
    return elf != NULL;
}

uint64_t unwind_build_digest(uintptr_t address)
{
    struct dl_find_object found;
    struct memory memory;
    struct object object;

    memset(&object, 0, offsetof(struct object, path));
    memory_init(&memory, (struct stack_bounds){0}, 0);
    if (_dl_find_object((void *)address, &found) != 0 || !read_headers(&object, &found, &memory) ||
        !object.described.build_id_size)
        return 0;
    return hash_bytes(object.described.build_id, object.described.build_id_size);
}

static bool same_object(const struct object *a, const struct object *b)
{
    const struct code_object *left = &a->described, *right = &b->described;

    return memcmp(left->build_id, right->build_id, sizeof left->build_id) == 0 &&
           left->file_size == right->file_size && left->file_mtime_ns == right->file_mtime_ns &&
           a->header == b->header && memcmp(a->segments, b->segments, sizeof a->segments) == 0 &&
           memcmp(a->path, b->path, strlen(a->path) + 1) == 0;
}

/* Takes the first free number, unless an equal object has one. Racing callers meet at the same
 * free place, so no object is entered twice. */
static const struct object *enter(struct object *fresh)
{
    for (uint32_t number = 1; number < RAW_OBJECT_MARKER; number++) {
        object_slot *slot = make_slot(number);

        if (!slot)
            break;
        const struct object *held = *slot;
        fresh->number = number;
        if (!held && atomic_compare_exchange_strong(slot, &held, fresh))
            return fresh;
        if (same_object(held, fresh))
            return held;
    }
    return NULL;
}

/* The first records are static, so that a program at its memory limit still gets names. */
BULKY static struct object reserve[RESERVED_OBJECTS];
static atomic_bool reserve_taken[RESERVED_OBJECTS];

static struct object *take_record(void)
{
    for (size_t i = 0; i < RESERVED_OBJECTS; i++)
        if (!atomic_exchange(&reserve_taken[i], true))
            return &reserve[i];
    return map_pages(sizeof(struct object));
}

static void return_record(struct object *record)
{
    size_t index = ((uintptr_t)record - (uintptr_t)reserve) / sizeof *record;

    if (index < RESERVED_OBJECTS) {
        memset(record, 0, offsetof(struct object, path));
        reserve_taken[index] = false;
    } else {
        SYSCALL(munmap, record, sizeof *record);
    }
}

const struct object *object_intern(const struct dl_find_object *found, bool is_just_loaded,
                                   struct memory *memory)
{
    struct object *fresh = take_record();

    if (!fresh)
        return NULL;

    const struct object *object =
        describe(fresh, found, is_just_loaded, memory) ? enter(fresh) : NULL;

    if (object != fresh)
        return_record(fresh);
    return object;
}
