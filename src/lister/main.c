/* Answers the sonde command's questions about events; see common/stream/event_listing.h. */
#include "common/stream/event_listing.h"
#include "runtime/counters/counters.h"
#include "runtime/counters/sde/registry.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static FILE *out;

static void put_event(const char *const fields[LISTED_FIELDS])
{
    for (int i = 0; i < LISTED_FIELDS; i++) {
        fputs(fields[i] ? fields[i] : "", out);
        fputc('\0', out);
    }
}

static int show(const struct counter_event *event, const struct counter_problem *missing,
                void *context)
{
    (void)context;
    put_event((const char *[LISTED_FIELDS]){
        [LISTED_NAME] = event->name,
        [LISTED_PRESET] = event->preset,
        [LISTED_SOURCE] = missing ? NULL : counter_label_name(event->label),
        [LISTED_UNIT] = event->unit,
        [LISTED_KIND] = event->is_instant ? "level" : "total",
        [LISTED_MEANING] = event->meaning,
        [LISTED_REASON] = missing ? missing->reason : NULL,
        [LISTED_REMEDY] = missing ? missing->remedy : NULL,
    });
    return 0;
}

static void show_published(const char *name, const char *meaning, bool is_level)
{
    char full[4096];

    snprintf(full, sizeof full, SDE_PREFIX "%s", name);
    put_event((const char *[LISTED_FIELDS]){
        [LISTED_NAME] = full,
        [LISTED_SOURCE] = counter_label_name(COUNTER_PROGRAM),
        [LISTED_KIND] = is_level ? "level" : "total",
        [LISTED_MEANING] = meaning,
    });
}

/* Only the running program can tell whether it has a software-defined event. Others are added to
 * `set`, to learn whether they can be counted together. */
static void find(const char *name, struct counter_set *set)
{
    struct counter_event event = {0};
    struct counter_problem problem = {0};
    size_t prefix = strlen(SDE_PREFIX);

    if (strncasecmp(name, SDE_PREFIX, prefix) == 0 && strstr(name + prefix, "::")) {
        show_published(name + prefix, NULL, false);
        return;
    }
    int status = counter_find(name, &event, &problem);
    bool is_repeated = false;
    for (size_t i = 0; i < counter_set_size(set); i++)
        is_repeated |= strcmp(counter_set_event(set, i)->name, event.name) == 0;
    if (status == 0 && !is_repeated)
        status = counter_set_add(set, &event, &problem);
    if (status != 0)
        snprintf(event.name, sizeof event.name, "%s", name);
    show(&event, status ? &problem : NULL, NULL);
}

static int fail(const char *what, const char *why)
{
    fprintf(out, "%s%s", what, why);
    return 1;
}

static int find_all(char **lists)
{
    struct counter_set *set = counter_set_create();
    char name[COUNTER_NAME_BYTES];
    int status = 0;

    if (!set)
        return fail("out of memory", "");
    for (; *lists && status == 0; lists++)
        for (const char *list = *lists; (status = counter_next_name(&list, name)) > 0;)
            find(name, set);
    counter_set_destroy(set);
    if (status < 0)
        put_event((const char *[LISTED_FIELDS]){
            [LISTED_NAME] = name, [LISTED_REASON] = "its name is too long"});
    return 0;
}

/* The hook takes a struct of these functions, in this order. */
static const char *const hook_functions[] = {
    "papi_sde_init",
    "papi_sde_shutdown",
    "papi_sde_register_counter",
    "papi_sde_register_counter_cb",
    "papi_sde_unregister_counter",
    "papi_sde_describe_counter",
    "papi_sde_add_counter_to_group",
    "papi_sde_create_counter",
    "papi_sde_inc_counter",
    "papi_sde_create_recorder",
    "papi_sde_create_counting_set",
    "papi_sde_counting_set_insert",
    "papi_sde_counting_set_remove",
    "papi_sde_record",
    "papi_sde_reset_recorder",
    "papi_sde_reset_counter",
    "papi_sde_get_counter_handle",
};

enum { HOOK_FUNCTIONS = sizeof hook_functions / sizeof *hook_functions };

static int list_library(const char *path)
{
    static void *functions[HOOK_FUNCTIONS];
    void *sde = dlopen("libsde.so.1", RTLD_NOW | RTLD_GLOBAL);
    void *library = sde ? dlopen(path, RTLD_LAZY) : NULL;

    if (!library)
        return fail("cannot load ", dlerror());
    for (int i = 0; i < HOOK_FUNCTIONS; i++)
        functions[i] = dlsym(sde, hook_functions[i]);
    void *(*hook)(void *) = (void *(*)(void *))dlsym(library, "papi_sde_hook_list_events");
    if (hook)
        hook(functions);
    else if (!sde_next(NULL))
        return fail(path, " has no papi_sde_hook_list_events, and publishes no event when it is "
                          "loaded; 'sonde record' shows those that it publishes later");
    for (struct sde_event *event = sde_next(NULL); event; event = sde_next(event)) {
        struct sde_info info = sde_info(event);
        if (info.was_published || *info.description)
            show_published(info.name, info.description, info.is_instant);
    }
    return 0;
}

static int answer(int count, char **words)
{
    const char *question = count > 1 ? words[1] : "";

    if (strcmp(question, "find") == 0)
        return find_all(words + 2);
    if (strcmp(question, "library") == 0 && count == 3)
        return list_library(words[2]);
    if (strcmp(question, "all") == 0 || strcmp(question, "native") == 0)
        return counter_list(strcmp(question, "native") == 0, show, NULL) != 0;
    return fail("this program serves 'sonde events'\n", "");
}

int main(int count, char **words)
{
    /* A library may print, which must not mix with the answer. */
    out = fdopen(dup(STDOUT_FILENO), "w");
    if (!out)
        return 1;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    int status = answer(count, words);
    /* No destructors: the library was never set up as a program would have done it. */
    _exit(fclose(out) == 0 ? status : 1);
}
