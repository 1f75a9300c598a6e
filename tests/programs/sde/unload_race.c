/* Reads a plug-in's events without a pause while another thread loads and unloads it. */
#include <assert.h>
#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int is_done;

static void *load_and_unload(void *path)
{
    for (int i = 0; i < 200; i++) {
        void *plugin = dlopen(path, RTLD_NOW);

        assert(plugin && ((int (*)(long long))dlsym(plugin, "work"))(3) == 0);
        dlclose(plugin);
    }
    is_done = 1;
    return NULL;
}

int main(int argc, char **argv)
{
    int set = PAPI_NULL;
    long long values[3];
    pthread_t thread;

    assert(argc == 2);
    PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    assert(PAPI_add_named_event(set, "sde:::Lib::variable") == PAPI_OK);
    assert(PAPI_add_named_event(set, "sde:::Lib::created") == PAPI_OK);
    assert(PAPI_add_named_event(set, "sde:::Lib::callback") == PAPI_OK);
    assert(PAPI_start(set) == PAPI_OK);
    pthread_create(&thread, NULL, load_and_unload, argv[1]);
    while (!is_done)
        assert(PAPI_read(set, values) == PAPI_OK);
    pthread_join(thread, NULL);
    assert(PAPI_stop(set, values) == PAPI_OK);
    printf("%lld %lld\n", values[0], values[1]);
    return 0;
}
