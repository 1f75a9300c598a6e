#include "runtime/unwind/startup.h"

#include "runtime/unwind/unwind.h"

#include <errno.h>
#include <sys/auxv.h>

struct startup startup;

void unwind_init(void)
{
    int kept_errno = errno; /* getauxval sets it for an entry that is absent */
    const char *name = (const char *)getauxval(AT_EXECFN);
    size_t count = 0;

    startup.program = _r_debug.r_map;
    startup.program_name = name ? name : "";
    startup.program_headers = (const Elf64_Phdr *)getauxval(AT_PHDR);
    startup.program_header_count = getauxval(AT_PHNUM);
    startup.vdso = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    startup.loader_bias = _r_debug.r_ldbase;
    startup.run_through_loader = getauxval(AT_BASE) == 0;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        count++;
    startup.object_count = count;
    errno = kept_errno;
}

/* They come first in the loader's list, and the links between them never change. */
bool startup_has(const struct link_map *map)
{
    const struct link_map *known = startup.program;

    for (size_t i = 1; i < startup.object_count && known != map; i++)
        known = known->l_next;
    return known == map;
}
