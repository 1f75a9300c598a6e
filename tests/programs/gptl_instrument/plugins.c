/* Loads two libraries in turn, which come to the same address. With NAME, it is one of them. */
#include <dlfcn.h>

#ifdef NAME
static void NAME(void)
{
}

void (*entry)(void) = NAME;
#else
void subject(void)
{
    const char *paths[] = {"./one.so", "./two.so", "./one.so"};

    for (int i = 0; i < 3; i++) {
        void *library = dlopen(paths[i], RTLD_NOW);

        (*(void (**)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
}
#endif
