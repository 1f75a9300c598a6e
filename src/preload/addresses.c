/* dladdr answers as it does without sonde: a pointer to a stand-in is one to the function behind
 * it, and libc's symbols are where they were before they were redirected. */
#include "preload/next.h"
#include "preload/redirect.h"

#include <dlfcn.h>
#include <string.h>

NEXT(dladdr);
NEXT(dladdr1);

/* NULL unless a symbol of this library starts at `address`. */
static const Elf64_Sym *own_symbol_at(const void *address)
{
    struct dl_find_object found;
    void *symbol = NULL;
    Dl_info info;

    return _dl_find_object((void *)address, &found) == 0 && found.dlfo_link_map->l_ld == _DYNAMIC &&
                   REAL(dladdr1)(address, &info, &symbol, RTLD_DL_SYMENT) &&
                   info.dli_saddr == address
               ? symbol
               : NULL;
}

static const void *function_behind(const void *address)
{
    const Elf64_Sym *symbol = own_symbol_at(address);
    struct next next = {0};

    if (!symbol)
        return address;

    struct dynamic own = dynamic_of(dynamic_own_map());
    const char *name = dynamic_name(&own, symbol), *version = dynamic_version(&own, symbol);

    if (strlen(name) >= sizeof next.symbol || strlen(version) >= sizeof next.version)
        return address;
    strcpy(next.symbol, name);
    strcpy(next.version, version);
    return next_find(&next) ? redirect_undone(next.address) : address;
}

/* Of the symbols that start at one address, the loader gives the first in the table. */
static bool is_loaders_choice(const struct redirected *candidate, const void *address)
{
    void *found = NULL;
    Dl_info info;

    REAL(dladdr1)(address, &info, &found, RTLD_DL_SYMENT);

    const Elf64_Sym *rival = found;

    return !rival || rival->st_value < candidate->original.st_value ||
           (rival->st_value == candidate->original.st_value && rival >= candidate->symbol);
}

/* Corrects the loader's answer for `behind`. `symbol` may be NULL. */
static void correct(const void *asked, const void *behind, Dl_info *info, void **symbol)
{
    const struct redirected *hidden = redirect_symbol_over(behind);

    if (hidden && is_loaders_choice(hidden, behind)) {
        info->dli_sname = hidden->name;
        info->dli_saddr = hidden->start;
        if (symbol)
            *symbol = (void *)&hidden->original;
    }
    if (info->dli_saddr == behind)
        info->dli_saddr = (void *)asked;
}

INTERPOSED int dladdr(const void *address, Dl_info *info)
{
    const void *behind = function_behind(address);
    int is_found = REAL(dladdr)(behind, info);

    if (is_found)
        correct(address, behind, info, NULL);
    return is_found;
}

INTERPOSED int dladdr1(const void *address, Dl_info *info, void **extra, int flags)
{
    const void *behind = function_behind(address);
    int is_found = REAL(dladdr1)(behind, info, extra, flags);

    if (is_found)
        correct(address, behind, info, flags == RTLD_DL_SYMENT ? extra : NULL);
    return is_found;
}
