/* host HOW CASE... loads libplugin.so, which its own RUNPATH finds, and runs each case in it.
 * HOW is "plain", "deep" (RTLD_DEEPBIND) or "apart" (dlmopen). Sonde changes none of the output. */
#define _GNU_SOURCE
#include "../burn.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

const char *whose(void)
{
    return "host";
}

static void *load(const char *how, const char *file)
{
    void *library = strcmp(how, "apart") == 0
                        ? dlmopen(LM_ID_NEWLM, file, RTLD_LAZY)
                        : dlopen(file, RTLD_LAZY | (strcmp(how, "deep") == 0 ? RTLD_DEEPBIND : 0));

    KEEP_FRAME();
    return library;
}

static void run(void *plugin, const char *name)
{
    void (*function)(void) = (void (*)(void))dlsym(plugin, name);

    CHECK(function);
    fflush(stdout);
    function();
    KEEP_FRAME();
}

NAMED static void hand_over(void *plugin)
{
    void (*release)(void *) = (void (*)(void *))dlsym(plugin, "release");

    for (int i = 0; i < 50; i++)
        release(malloc(1 << 16));
}

/* Until the loader has no room for another libc. */
static void fill_namespaces(void)
{
    int count = 0;

    for (void *plugin; (plugin = load("apart", "libplugin.so")); count++)
        run(plugin, "allocate");
    printf("%d\n", count);
}

static void reload(const char *how)
{
    for (int i = 0; i < 20; i++) {
        void *plugin = load(how, "libplugin.so");

        run(plugin, "allocate");
        CHECK(dlclose(plugin) == 0);
    }
}

int main(int count, char **words)
{
    const char *how = words[1];

    if (strcmp(words[2], "fill") == 0)
        return fill_namespaces(), 0;
    if (strcmp(words[2], "reload") == 0)
        return reload(how), 0;
    CHECK(!load(how, "$ORIGIN/absent.so"));
    fprintf(stderr, "%s\n", dlerror());

    void *plugin = load(how, "libplugin.so");

    CHECK(plugin && !dlerror());
    for (int i = 2; i < count; i++) {
        if (strcmp(words[i], "hand_over") == 0)
            hand_over(plugin);
        else
            run(plugin, words[i]);
    }
}
