/* Has a Zydis of its own, which must never be called, and prints what else of the tarball's
 * libraries it can reach by their usual names: nothing. Build it with -rdynamic. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

void ZydisDecoderInit(void);

void ZydisDecoderInit(void)
{
    abort();
}

int main(void)
{
    static const char *const libraries[] = {"libZydis.so.4.0", "libpfm.so.4", "libz.so.1", NULL};
    static const char *const symbols[] = {"ZydisGetVersion", "pfm_initialize", "deflate", NULL};
    void *global = dlopen(NULL, RTLD_LAZY);

    for (int i = 0; libraries[i]; i++) {
        if (dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD))
            puts(libraries[i]);
        if (dlsym(global, symbols[i]))
            puts(symbols[i]);
    }
    return 0;
}
