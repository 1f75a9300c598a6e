#include "runtime/lifecycle/early_libc.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stddef.h>

typedef void constructor(int count, char *const arguments[], char *const environment[]);

void early_libc_init(char *const arguments[])
{
    struct dl_find_object libc;
    constructor *const *constructors = NULL;
    size_t size = 0;
    int count = 0;

    if (_dl_find_object((void *)gnu_get_libc_version(), &libc) != 0)
        return;
    const struct link_map *map = libc.dlfo_link_map;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_INIT_ARRAY)
            constructors = (constructor *const *)(map->l_addr + entry->d_un.d_ptr);
        if (entry->d_tag == DT_INIT_ARRAYSZ)
            size = entry->d_un.d_val;
    }
    while (arguments[count])
        count++;
    for (size_t i = 0; constructors && i < size / sizeof *constructors; i++)
        constructors[i](count, arguments, arguments + count + 1);
}
