/* Finds the source that serves a name, and lists what the sources have. */
#include "common/base/nearest.h"
#include "runtime/counters/catalog.h"
#include "runtime/counters/installed.h"
#include "runtime/counters/plugins.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFERENCE_VARIABLE "SONDE_COUNTER_SOURCE"

#define SOURCE(name) extern const struct counter_source name##_source;
#define NATIVE(name) SOURCE(name)
#define PLUGIN(name, file)
#include "runtime/counters/sources.def"
#undef SOURCE
#undef NATIVE
#undef PLUGIN

static struct slot {
    const char *name, *file;
    const struct counter_source *_Atomic source;
    bool is_native;
} slots[] = {
#define SOURCE(name) {#name, NULL, &name##_source, false},
#define NATIVE(name) {#name, NULL, &name##_source, true},
#define PLUGIN(name, file) {#name, file, NULL, false},
#include "runtime/counters/sources.def"
};
enum { SLOT_COUNT = sizeof slots / sizeof *slots };

/* Returns -ENOENT, with no problem, if it is not installed. */
static int load_plugin(struct slot *slot, struct counter_problem *problem)
{
    char path[PATH_MAX];

    if (!installed_path(slot->file, path))
        return -ENOENT;
    int refusal = plugins_check_loader(problem);
    if (refusal != 0)
        return refusal;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    slot->source = library ? dlsym(library, "sonde__counter_plugin") : NULL;
    if (slot->source)
        return 0;
    return counter_fail(problem, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP, dlerror() ?: path,
                        "install sonde again");
}

void counter_load_plugins(void)
{
    int saved_errno = errno;

    for (struct slot *slot = slots; slot < slots + SLOT_COUNT; slot++)
        if (!slot->source)
            load_plugin(slot, NULL);
    errno = saved_errno;
}

static void describe(const char *name, const struct catalog_entry *entry,
                     struct counter_event *event)
{
    *event = (struct counter_event){.unit = ""};
    counter_copy_text(event->name, sizeof event->name, entry ? entry->name : name);
    if (!entry)
        return;
    counter_copy_text(event->meaning, sizeof event->meaning, entry->meaning);
    event->preset = entry->preset;
    event->unit = entry->unit;
    event->label = entry->is_of_cpu ? COUNTER_HARDWARE : COUNTER_KERNEL;
    event->is_instant = entry->is_instant;
}

static int ask(struct slot *slot, const char *name, const struct catalog_entry *entry,
               struct counter_event *event, struct counter_problem *problem)
{
    if ((slot->is_native && entry) || (slot->file && !(entry && entry->is_of_cpu)))
        return -ENOENT;
    int result = slot->source ? 0 : load_plugin(slot, problem);
    if (result != 0)
        return result;
    describe(name, entry, event);
    event->source = slot->source;
    event->label = event->source->label;
    return event->source->find(entry ? entry->name : name, event, problem);
}

/* The slot that the user prefers, 0 if none, or a negative errno. */
static int preferred_slot(struct counter_problem *problem)
{
    const char *wanted = getenv(PREFERENCE_VARIABLE);
    char remedy[COUNTER_TEXT_BYTES] = "choose from";

    if (!wanted || !*wanted)
        return 0;
    for (int i = 0; i < SLOT_COUNT; i++) {
        if (counter_names_match(wanted, slots[i].name))
            return i;
        size_t used = strlen(remedy);
        snprintf(remedy + used, sizeof remedy - used, "%s %s", i ? "," : "", slots[i].name);
    }
    return counter_fail(problem, COUNTER_MISUSE, -EINVAL, PREFERENCE_VARIABLE " names no source",
                        remedy);
}

/* Of several refusals it keeps the first, which is that of the best source. */
static int ask_all(const char *name, const struct catalog_entry *entry, struct counter_event *event,
                   struct counter_problem *problem)
{
    int preferred = preferred_slot(problem), refusal = -ENOENT;
    struct counter_problem later;

    if (preferred < 0)
        return preferred;
    for (int turn = 0; turn < SLOT_COUNT; turn++) {
        int index = turn == 0 ? preferred : turn - (turn <= preferred);
        int result = ask(&slots[index], name, entry, event, refusal == -ENOENT ? problem : &later);
        if (result == 0)
            return 0;
        if (refusal == -ENOENT)
            refusal = result;
    }
    return refusal;
}

static int list_sources(bool natives, counter_visitor *visitor, void *context)
{
    int result = 0;

    for (int pass = 0; pass <= natives; pass++)
        for (struct slot *slot = slots; slot < slots + SLOT_COUNT && result == 0; slot++) {
            const struct counter_source *source = slot->source;
            if (source && source->list && slot->is_native == pass)
                result = source->list(visitor, context);
        }
    return result;
}

struct suggestion {
    const char *typed;
    char name[COUNTER_NAME_BYTES];
    size_t distance;
};

static void suggest(struct suggestion *best, const char *name)
{
    struct nearest nearest = {.typed = best->typed};

    if (name)
        nearest_offer(&nearest, name);
    if (nearest.count > 0 && nearest.distances[0] < best->distance) {
        best->distance = nearest.distances[0];
        counter_copy_text(best->name, sizeof best->name, name);
    }
}

static int suggest_event(const struct counter_event *event, const struct counter_problem *missing,
                         void *best)
{
    (void)missing;
    suggest(best, event->name);
    return 0;
}

static int fail_as_unknown(const char *name, struct counter_problem *problem)
{
    struct suggestion best = {.typed = name, .distance = SIZE_MAX};
    char remedy[COUNTER_TEXT_BYTES] = "`sonde events` lists them";

    for (const struct catalog_entry *entry = catalog; entry->name; entry++) {
        suggest(&best, entry->name);
        suggest(&best, entry->preset);
        suggest(&best, entry->alias);
    }
    list_sources(false, suggest_event, &best);
    if (!*best.name)
        list_sources(true, suggest_event, &best);
    if (*best.name)
        snprintf(remedy, sizeof remedy, "did you mean %s?", best.name);
    return counter_fail(problem, COUNTER_UNKNOWN_NAME, -ENOENT, "no such event", remedy);
}

int counter_find(const char *typed, struct counter_event *event, struct counter_problem *problem)
{
    char name[COUNTER_NAME_BYTES];
    struct counter_problem found = {0};
    int saved_errno = errno;
    bool fits = counter_trim_name(typed, strlen(typed), name);
    const struct catalog_entry *entry = catalog_find(name);
    int result = fits && *name ? ask_all(name, entry, event, &found) : -ENOENT;

    if (result != 0)
        describe(name, entry, event);
    if (result == -ENOENT && entry)
        result = counter_fail(&found, COUNTER_NOT_SUPPORTED, -EOPNOTSUPP,
                              "no source counts it on this machine", NULL);
    else if (result == -ENOENT && found.cause == COUNTER_NO_CAUSE && problem)
        fail_as_unknown(name, &found);
    if (result != 0 && problem)
        *problem = found;
    errno = saved_errno;
    return result;
}

int counter_list(bool natives, counter_visitor *visitor, void *context)
{
    int result = 0, saved_errno = errno;

    for (const struct catalog_entry *entry = catalog; entry->name && result == 0; entry++) {
        struct counter_event event;
        struct counter_problem problem;
        bool is_missing = counter_find(entry->name, &event, &problem) != 0;
        result = visitor(&event, is_missing ? &problem : NULL, context);
    }
    if (result == 0)
        result = list_sources(natives, visitor, context);
    errno = saved_errno;
    return result;
}
