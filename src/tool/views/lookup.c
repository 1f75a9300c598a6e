#include "tool/views/lookup.h"

#include "common/base/alloc.h"

#include <stdio.h>
#include <string.h>

enum leniency { MATCH_WHOLE, MATCH_UNSCOPED, MATCH_ANY_CASE, LENIENCY_COUNT };

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

static char *without_template_arguments(const char *name)
{
    char *bare = alloc_string(name), *end = bare;
    int depth = 0;

    for (; *name; name++) {
        depth += *name == '<';
        if (depth == 0)
            *end++ = *name;
        depth -= depth > 0 && *name == '>';
    }
    *end = '\0';
    return bare;
}

static bool ends_with_name(const char *name, const char *typed, enum leniency leniency)
{
    size_t length = strlen(name), typed_length = strlen(typed);

    if (typed_length > length)
        return false;
    const char *tail = name + length - typed_length;
    return (tail == name || tail[-1] == ':') &&
           (leniency == MATCH_ANY_CASE ? strcasecmp(tail, typed) : strcmp(tail, typed)) == 0;
}

static bool is_called(const struct function *function, const char *typed, enum leniency leniency)
{
    if (leniency == MATCH_WHOLE)
        return strcmp(function->name, typed) == 0 || strcmp(function->full_name, typed) == 0 ||
               strcmp(function->symbol_name, typed) == 0;
    char *bare = without_template_arguments(function->name);
    bool matches =
        ends_with_name(function->name, typed, leniency) || ends_with_name(bare, typed, leniency);
    free(bare);
    return matches;
}

static bool lies_in(const struct profile *profile, const struct function *function,
                    const char *place)
{
    return strcmp(profile->objects.items[function->object].name, place) == 0 ||
           (function->file != NONE &&
            strcmp(path_base(profile->files.items[function->file].path), place) == 0);
}

static bool mark_matches(const struct profile *profile, const char *typed, const char *place,
                         bool *matches)
{
    bool found = false;

    for (enum leniency leniency = 0; *typed && leniency < LENIENCY_COUNT && !found; leniency++) {
        for (size_t i = 0; i < profile->functions.count; i++) {
            const struct function *function = &profile->functions.items[i];
            matches[i] = (!place || lies_in(profile, function, place)) &&
                         is_called(function, typed, leniency);
            found |= matches[i];
        }
    }
    return found;
}

int lookup_fail(const struct nearest *nearest, const char *what, const char *advice,
                struct error *error)
{
    error_set(error, "no %s matches '%.300s'; %s", what, nearest->typed,
              nearest->count ? "did you mean " : advice);
    for (size_t i = 0; i < nearest->count; i++) {
        size_t used = strlen(error->message);
        const char *next = i + 2 < nearest->count ? ", " : " or ";
        snprintf(error->message + used, sizeof error->message - used, "'%.300s'%s",
                 nearest->names[i], i + 1 < nearest->count ? next : "?");
    }
    return -1;
}

/* A slip in an unscoped name is far from the scoped one, so the last part is offered too. */
static void suggest(const struct profile *profile, const char *typed, struct error *error)
{
    struct nearest whole = {.typed = typed}, unscoped = {.typed = typed};

    VEC_EACH(function, &profile->functions) {
        const char *colon = strrchr(function->name, ':');
        nearest_offer(&whole, function->name);
        if (colon)
            nearest_offer(&unscoped, colon + 1);
    }
    lookup_fail(whole.count ? &whole : &unscoped, "function in this result",
                "'sonde report' lists those that were sampled", error);
}

bool *lookup_functions(const struct profile *profile, const char *typed, struct error *error)
{
    bool *matches = alloc_array(profile->functions.count, sizeof *matches);
    bool found = mark_matches(profile, typed, NULL, matches);
    const char *at = strrchr(typed, '@');

    if (!found && at) {
        char *name = alloc_format("%.*s", (int)(at - typed), typed);
        found = mark_matches(profile, name, at + 1, matches);
        free(name);
    }
    if (found)
        return matches;
    suggest(profile, typed, error);
    free(matches);
    return NULL;
}

static bool path_ends_with(const struct profile *profile, uint32_t path, const char *typed)
{
    size_t left = strlen(typed);

    for (; path != NONE; path = profile->region_paths.items[path].parent) {
        const char *name = profile->region_paths.items[path].name;
        size_t length = strlen(name);

        if (length > left || memcmp(typed + left - length, name, length) != 0)
            return false;
        left -= length;
        if (left == 0)
            return true;
        if (typed[--left] != '/')
            return false;
    }
    return left == 0;
}

bool *lookup_regions(const struct profile *profile, const char *typed, struct error *error)
{
    const struct region_path *paths = profile->region_paths.items;
    bool *inside = alloc_array(profile->region_paths.count + 1, sizeof *inside), found = false;
    struct nearest whole = {.typed = typed}, last = {.typed = path_base(typed)};

    for (uint32_t i = 0; i < profile->region_paths.count; i++) {
        inside[i + 1] = (paths[i].parent != NONE && inside[paths[i].parent + 1]) ||
                        path_ends_with(profile, i, typed);
        found |= inside[i + 1];
    }
    if (found)
        return inside;
    VEC_EACH(path, &profile->region_paths) {
        nearest_offer(&whole, path->name);
        nearest_offer(&last, path->name);
    }
    last.typed = typed;
    lookup_fail(whole.count ? &whole : &last, "region",
                profile->region_paths.count ? "'--view regions' lists them"
                                            : "the program timed none",
                error);
    free(inside);
    return NULL;
}
