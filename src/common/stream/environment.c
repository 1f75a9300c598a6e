#include "common/stream/environment.h"

#include <stdbool.h>
#include <string.h>

enum { VARIABLES = 3 };

/* Sonde's value goes first; the user's own, if any, follows it after a colon. */
struct variable {
    const char *name, *value;
    bool is_list;
};

static void list_variables(const struct injection *injection, struct variable out[VARIABLES])
{
    out[0] = (struct variable){"LD_PRELOAD", injection->preload, true};
    /* ASan aborts a program in which another library is loaded ahead of it. */
    out[1] = (struct variable){"ASAN_OPTIONS", "verify_asan_link_order=0", true};
    out[2] = (struct variable){RAW_ADDRESS_VARIABLE, injection->address, false};
}

/* The text after `prefix`, or NULL if `text` does not start with it. */
static const char *after(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return *prefix ? NULL : text;
}

static const char *value_of(const char *entry, const char *name)
{
    const char *rest = after(entry, name);

    return rest && *rest == '=' ? rest + 1 : NULL;
}

static size_t count_entries(char *const environment[])
{
    size_t count = 0;

    while (environment && environment[count])
        count++;
    return count;
}

/* The index of the variable's entry, or of the final NULL. */
static size_t index_of(char *const environment[], const char *name)
{
    size_t index = 0;

    while (environment[index] && !value_of(environment[index], name))
        index++;
    return index;
}

const char *environment_find(char *const environment[], const char *name)
{
    const char *entry = environment ? environment[index_of(environment, name)] : NULL;

    return entry ? value_of(entry, name) : NULL;
}

size_t environment_injected_size(char *const environment[], const struct injection *injection)
{
    struct variable variables[VARIABLES];
    size_t size = (count_entries(environment) + VARIABLES + 1) * sizeof(char *);

    list_variables(injection, variables);
    for (int i = 0; i < VARIABLES; i++) {
        const char *own = environment_find(environment, variables[i].name);
        size += strlen(variables[i].name) + strlen(variables[i].value) + sizeof "=:";
        size += own ? strlen(own) : 0;
    }
    return size;
}

char **environment_inject(char *const environment[], const struct injection *injection, void *space)
{
    struct variable variables[VARIABLES];
    size_t count = count_entries(environment);
    char **copy = space;
    char *text = (char *)(copy + count + VARIABLES + 1);

    for (size_t i = 0; i < count + VARIABLES + 1; i++)
        copy[i] = i < count ? environment[i] : NULL;
    list_variables(injection, variables);
    for (int i = 0; i < VARIABLES; i++) {
        const char *own = environment_find(environment, variables[i].name);

        copy[index_of(copy, variables[i].name)] = text;
        text = stpcpy(stpcpy(stpcpy(text, variables[i].name), "="), variables[i].value);
        if (own && variables[i].is_list)
            text = stpcpy(stpcpy(text, ":"), own);
        text++;
    }
    return copy;
}

void environment_restore(char *environment[], const struct injection *injection, char *space)
{
    struct variable variables[VARIABLES];

    list_variables(injection, variables);
    for (int i = 0; i < VARIABLES; i++) {
        char **entry = &environment[index_of(environment, variables[i].name)];
        const char *value = *entry ? value_of(*entry, variables[i].name) : NULL;
        const char *rest = value ? after(value, variables[i].value) : NULL;

        if (rest && *rest == ':') {
            *entry = space;
            space = stpcpy(stpcpy(stpcpy(space, variables[i].name), "="), rest + 1) + 1;
        } else if (rest && *rest == '\0') {
            for (; *entry; entry++)
                entry[0] = entry[1];
        }
    }
}
