#include "tool/ingest/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

int regular_file_open(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return -1;
    if (S_ISREG(status->st_mode)) {
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
            return fd;
        close(fd);
    }
    errno = ENODEV;
    return -1;
}

uint64_t regular_file_mtime_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

const char *elf_file_hex(struct elf_file *file, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    char *text = arena_alloc(&file->memory, size * 2 + 1);

    for (size_t i = 0; i < size; i++) {
        text[2 * i] = digits[((const uint8_t *)bytes)[i] >> 4];
        text[2 * i + 1] = digits[((const uint8_t *)bytes)[i] & 15];
    }
    return text;
}

static void find_code(struct elf_file *file)
{
    GElf_Shdr header;
    GElf_Phdr segment;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
            spans_add(&file->code, header.sh_addr, header.sh_addr + header.sh_size, 0);
    if (!file->code.list.count)
        for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
            if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
                spans_add(&file->code, segment.p_vaddr, segment.p_vaddr + segment.p_memsz, 0);
    spans_finish(&file->code);
}

/* Takes over `elf`, which may be NULL. */
static const char *adopt(struct elf_file *file, Elf *elf)
{
    GElf_Ehdr header;
    const void *id = NULL;

    if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header)) {
        elf_end(elf);
        if (file->fd >= 0)
            close(file->fd);
        arena_free(&file->memory);
        *file = (struct elf_file){0};
        return "not an ELF file";
    }
    file->elf = elf;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    file->build_id = elf_file_hex(file, id, size > 0 ? (size_t)size : 0);
    find_code(file);
    return NULL;
}

const char *elf_file_open(struct elf_file *file, const char *path)
{
    struct stat status;

    return elf_file_adopt(file, regular_file_open(path, &status), path);
}

const char *elf_file_adopt(struct elf_file *file, int fd, const char *path)
{
    struct stat status = {0};
    char real[PATH_MAX];

    if (fd < 0)
        return errno == ENODEV ? "not a regular file" : strerror(errno);
    fstat(fd, &status);
    *file = (struct elf_file){
        .fd = fd, .size = (uint64_t)status.st_size, .mtime_ns = regular_file_mtime_ns(&status)};
    file->path = arena_string(&file->memory, realpath(path, real) ? real : path);
    elf_version(EV_CURRENT);
    return adopt(file, elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL));
}

const char *elf_file_open_image(struct elf_file *file, const void *image, size_t size)
{
    *file = (struct elf_file){.fd = -1, .path = "", .size = size};
    elf_version(EV_CURRENT);
    return adopt(file, elf_memory(arena_copy(&file->memory, image, size), size));
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    spans_free(&file->code);
    arena_free(&file->memory);
    *file = (struct elf_file){0};
}

const char *elf_file_describe(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    const char *name = NULL;

    if (gelf_getshdr(section, header) && elf_getshdrstrndx(file->elf, &names) == 0)
        name = elf_strptr(file->elf, names, header->sh_name);
    if (!name)
        *header = (GElf_Shdr){0};
    return name ? name : "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (strcmp(elf_file_describe(file, section, header), name) == 0 &&
            header->sh_type != SHT_NOBITS && header->sh_size)
            return section;
    return NULL;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t *available)
{
    size_t size;
    const uint8_t *image = (const uint8_t *)elf_rawfile(file->elf, &size);
    GElf_Phdr segment;

    for (int i = 0; image && gelf_getphdr(file->elf, i, &segment); i++) {
        uint64_t inside = address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || inside >= segment.p_filesz || segment.p_offset > size ||
            segment.p_filesz > size - segment.p_offset)
            continue;
        *available = segment.p_filesz - inside;
        return image + segment.p_offset + inside;
    }
    *available = 0;
    return NULL;
}

uint64_t elf_file_segment_address(const struct elf_file *file, uint32_t type)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == type)
            return segment.p_vaddr;
    return 0;
}
