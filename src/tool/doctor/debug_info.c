/* Whether the C library's inner functions, which are hot in most programs, can be named. */
#include "tool/doctor/probe.h"
#include "tool/ingest/symbols/debug_file.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

static bool has_debug_file(const struct elf_file *library)
{
    struct elf_file debug = {0};
    bool is_found = debug_file_find(library, false, &debug) == DEBUG_FILE_FOUND;

    elf_file_close(&debug);
    return is_found;
}

void probe_debug_info(struct diagnosis *diagnosis)
{
    Dl_info place;
    GElf_Shdr header;
    struct elf_file libc = {0};
    bool is_open = dladdr(gnu_get_libc_version(), &place) && !elf_file_open(&libc, place.dli_fname);

    if (is_open && has_debug_file(&libc))
        diagnose(diagnosis, HEALTH_OK, NULL, "installed");
    else if (is_open && elf_file_section(&libc, ".symtab", &header))
        diagnose(diagnosis, HEALTH_OK, NULL, "the library has its own symbols");
    else
        diagnose(diagnosis, HEALTH_LIMITED,
                 "install libc6-dbg (Debian, Ubuntu) or glibc-debuginfo (Fedora, RHEL, SUSE)",
                 "missing, so libc's inner functions, such as its memcpy kernels, appear as "
                 "libc.so.6+OFFSET");
    elf_file_close(&libc);
}
