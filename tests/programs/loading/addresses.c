/* Prints what dladdr and dladdr1 say of libc's functions, in a form that no load address changes.
 * Built with -DLIBRARY it is a library that does so; given that library, it loads it apart. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

static void describe(const char *name, const char *address)
{
    Dl_info info = {0}, again = {0};
    const Elf64_Sym *symbol = NULL;
    const struct link_map *map = NULL;

    dladdr(address, &info);
    dladdr1(address, &again, (void **)&map, RTLD_DL_LINKMAP);
    dladdr1(address, &again, (void **)&symbol, RTLD_DL_SYMENT);
    printf("%s: %s %s %s %s +%td", name, info.dli_fname, map->l_name, info.dli_sname,
           again.dli_sname, address - (char *)info.dli_saddr);
    printf(" %lx %lu\n", symbol->st_value, symbol->st_size);
}

void describe_all(void)
{
    const char *names[] = {"read",   "nanosleep", "pthread_create", "pthread_cond_wait",
                           "open64", "malloc",    "dladdr",         "execl",
                           "vfork",  "qsort"};
    void *libc = dlopen("libc.so.6", RTLD_NOW);

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        describe(names[i], dlsym(RTLD_DEFAULT, names[i]));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        void *function = dlsym(libc, names[i]);
        const Elf64_Sym *symbol;
        Dl_info info;

        describe(names[i], function);
        dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT);
        describe("inside", (char *)info.dli_fbase + symbol->st_value + 1);
    }
    fflush(stdout);
}

#ifndef LIBRARY
int main(int argc, char **argv)
{
    if (argc > 1)
        ((void (*)(void))dlsym(dlmopen(LM_ID_NEWLM, argv[1], RTLD_NOW), "describe_all"))();
    else
        describe_all();
}
#endif
