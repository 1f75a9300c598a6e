/* An ELF file opened for reading, whose contents are not trusted. A zeroed one is closed. */
#ifndef SONDE_SYMBOLS_ELF_FILE_H
#define SONDE_SYMBOLS_ELF_FILE_H

#include "common/base/arena.h"
#include "tool/ingest/symbols/spans.h"

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

struct elf_file {
    Elf *elf;
    int fd;               /* -1 for an image in memory */
    const char *path;     /* with no symbolic links; empty for an image in memory */
    const char *build_id; /* hexadecimal, or empty */
    uint64_t size, mtime_ns;
    struct spans code;   /* where the instructions are */
    struct arena memory; /* lasts until the file is closed */
};

/* Opens nothing but a regular file, so it never waits on a FIFO or wakes a device.
 * Returns a descriptor, or -1 with errno set: ENODEV for another kind of file. */
int regular_file_open(const char *path, struct stat *status);
uint64_t regular_file_mtime_ns(const struct stat *status);

/* These return NULL, or the reason for failure as a phrase. */
const char *elf_file_open(struct elf_file *file, const char *path);
/* Takes over the descriptor, or -1 and errno, of a file that is or was at `path`. */
const char *elf_file_adopt(struct elf_file *file, int fd, const char *path);
const char *elf_file_open_image(struct elf_file *file, const void *image, size_t size);
void elf_file_close(struct elf_file *file);

/* Fills `header` and returns the section's name: empty, with a zeroed header, if it is damaged. */
const char *elf_file_describe(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header);
/* The first section of that name that has contents, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
/* The bytes loaded at an address and how many follow in their segment; NULL if there are none. */
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t *available);
/* The address of the first segment of a type, or 0. */
uint64_t elf_file_segment_address(const struct elf_file *file, uint32_t type);
/* Bytes as hexadecimal text that lasts as long as the file. */
const char *elf_file_hex(struct elf_file *file, const void *bytes, size_t size);

#endif
