/* Loads and unloads two plugins (argv[1], argv[2]) in turn at the same address.
 * Build them from this file with -shared -fPIC and -DPLUGIN_A or -DPLUGIN_B.
 * A right profile shows alpha_work at 70 % and bravo_work at 30 %, under main. */
#include "burn.h"

#if defined PLUGIN_A

NAMED void alpha_work(void)
{
    BURN(350 * MS);
}
void plugin_run(void)
{
    alpha_work();
    KEEP_FRAME();
}

#elif defined PLUGIN_B

/* The larger frame makes plugin A's unwinding rules wrong for this code. */
NAMED void bravo_work(void)
{
    volatile char scratch[512] = {0};
    BURN(150 * MS + scratch[0]);
}
void plugin_run(void)
{
    bravo_work();
    KEEP_FRAME();
}

#else

#include <dlfcn.h>

/* Returns the page on which the plugin's code was. */
NAMED uintptr_t run_plugin(const char *path)
{
    void *handle = dlopen(path, RTLD_NOW);
    CHECK(handle != NULL);
    void (*run)(void) = (void (*)(void))dlsym(handle, "plugin_run");
    CHECK(run != NULL);
    run();
    CHECK(dlclose(handle) == 0);
    return (uintptr_t)run / 4096;
}

int main(int argc, char **argv)
{
    int reused = 0;

    CHECK(argc == 3);
    for (int round = 0; round < 2; round++) {
        uintptr_t first = run_plugin(argv[1]);
        reused += run_plugin(argv[2]) == first;
    }
    fprintf(stderr, "address reused in %d of 2 rounds\n", reused);
    puts("done");
    return 0;
}

#endif
