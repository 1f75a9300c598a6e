/* Whether the C library's inner functions, which are hot in most programs, can be named. */
#include "common/base/alloc.h"
#include "tool/doctor/probe.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <gnu/libc-version.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_ID_BYTES = 64 };

static bool has_symbol_table(Elf *elf)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            return true;
    return false;
}

static bool has_debug_file(Elf *elf)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    char digits[2 * MOST_ID_BYTES + 1];

    if (size < 2 || size > MOST_ID_BYTES)
        return false;
    for (ssize_t i = 0; i < size; i++)
        snprintf(digits + 2 * i, 3, "%02x", ((const unsigned char *)id)[i]);
    char *path = alloc_format("/usr/lib/debug/.build-id/%.2s/%s.debug", digits, digits + 2);
    bool found = access(path, R_OK) == 0;
    free(path);
    return found;
}

void probe_debug_info(struct diagnosis *diagnosis)
{
    Dl_info libc;
    int file = dladdr(gnu_get_libc_version(), &libc) ? open(libc.dli_fname, O_RDONLY) : -1;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (elf && has_debug_file(elf))
        diagnose(diagnosis, HEALTH_OK, NULL, "installed");
    else if (elf && has_symbol_table(elf))
        diagnose(diagnosis, HEALTH_OK, NULL, "the library has its own symbols");
    else
        diagnose(diagnosis, HEALTH_LIMITED,
                 "install libc6-dbg (Debian, Ubuntu) or glibc-debuginfo (Fedora, RHEL, SUSE)",
                 "missing, so libc's inner functions, such as its memcpy kernels, appear as "
                 "libc.so.6+OFFSET");
    elf_end(elf);
    if (file >= 0)
        close(file);
}
