#include "tool/rocprof/settings.h"

#include "common/base/alloc.h"
#include "tool/launch/record.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MOST_SECONDS 1e9

static const struct {
    const char *name;
    enum setting_kind kind;
    const char *fallback;
} known[] = {
#define SETTING(name, kind, fallback) {SETTING_PREFIX #name, KIND_##kind, fallback},
#include "tool/rocprof/settings.def"
#undef SETTING
};

const char *setting_name(enum setting setting)
{
    return known[setting].name;
}

enum setting_kind setting_kind(enum setting setting)
{
    return known[setting].kind;
}

static bool parse_number(const char *text, double *number)
{
    char *end;

    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number) && !strpbrk(text, "xX");
}

static bool parse_boolean(const char *text, double *number)
{
    static const char *const words[] = {"off", "on", "false", "true", "no",
                                        "yes", "n",  "y",     "f",    "t"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *number = (double)(i % 2);
            return true;
        }
    }
    bool is_number = parse_number(text, number);
    *number = *number != 0;
    return is_number;
}

/* NULL if the text is valid, else what it should have been. */
static const char *parse(enum setting_kind kind, const char *text, double *number)
{
    if (kind == KIND_TEXT)
        return NULL;
    if (kind == KIND_BOOLEAN)
        return parse_boolean(text, number) ? NULL : "on or off";
    bool is_number = parse_number(text, number);
    if (kind == KIND_LEVEL)
        return is_number && *number == floor(*number) ? NULL : "a whole number";
    if (is_number && *number < 0 && (kind == KIND_OWN_SECONDS || kind == KIND_OWN_RATE))
        return NULL;
    if (kind == KIND_SECONDS || kind == KIND_OWN_SECONDS)
        return is_number && *number >= 0 && *number <= MOST_SECONDS ? NULL : "seconds, such as 0.5";
    _Static_assert(RECORD_MOST_HZ == 20000, "the message names the limit");
    return is_number && *number >= 1 && *number <= RECORD_MOST_HZ ? NULL : "a rate from 1 to 20000";
}

int settings_set(struct settings *settings, enum setting setting, const char *text,
                 enum origin origin, const char *label, struct error *error)
{
    double number = 0;
    const char *wanted = parse(known[setting].kind, text, &number);

    if (wanted)
        return error_set(error, "%s takes %s, not '%s'", label, wanted, text);
    if (origin >= settings->of[setting].origin)
        settings->of[setting] =
            (struct setting_value){arena_string(&settings->text, text), number, origin};
    return 0;
}

void settings_ignore(struct settings *settings, const char *format, ...)
{
    char what[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    VEC_EACH(earlier, &settings->ignored)
        if (strcasecmp(*earlier, what) == 0)
            return;
    VEC_PUSH(&settings->ignored, arena_string(&settings->text, what));
}

/* SETTING_COUNT if there is none. */
static enum setting setting_named(const char *name)
{
    enum setting setting = 0;

    if (strcasecmp(name, SETTING_PREFIX "USE_PERFETTO") == 0)
        return SETTING_TRACE;
    if (strcasecmp(name, SETTING_PREFIX "USE_TIMEMORY") == 0)
        return SETTING_PROFILE;
    while (setting < SETTING_COUNT && strcasecmp(name, known[setting].name) != 0)
        setting++;
    return setting;
}

int settings_set_named(struct settings *settings, const char *name, const char *text,
                       enum origin origin, struct error *error)
{
    enum setting setting = setting_named(name);

    if (setting < SETTING_COUNT)
        return settings_set(settings, setting, text, origin, name, error);
    settings_ignore(settings, "%s", name);
    return 0;
}

int settings_read_environment(struct settings *settings, struct error *error)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');

        if (!equals || !equals[1] || strncmp(*entry, SETTING_PREFIX, strlen(SETTING_PREFIX)) != 0)
            continue;
        const char *name = arena_copy(&settings->text, *entry, (size_t)(equals - *entry));
        if (settings_set_named(settings, name, equals + 1, FROM_ENVIRONMENT, error))
            return -1;
    }
    return 0;
}

const char **settings_split(struct settings *settings, const char *list, const char *separators)
{
    VEC(const char *) words = {0};

    for (size_t length; *(list += strspn(list, separators)); list += length) {
        length = strcspn(list, separators);
        VEC_PUSH(&words, arena_copy(&settings->text, list, length));
    }
    VEC_PUSH(&words, NULL);
    return words.items;
}

static void default_to(struct settings *settings, enum setting setting, bool is_on)
{
    if (!settings->of[setting].text)
        settings->of[setting] = (struct setting_value){is_on ? "on" : "off", is_on, FROM_DEFAULT};
}

static void note_unsupported_values(struct settings *settings)
{
    const char **components =
        settings_split(settings, settings->of[SETTING_TIMEMORY_COMPONENTS].text, " ,;\t");

    for (const char **component = components; *component; component++)
        if (strcasecmp(*component, "wall_clock") != 0)
            settings_ignore(settings, "the component %s", *component);
    free(components);
    if (!setting_is_on(settings, SETTING_USE_PROCESS_SAMPLING))
        settings_ignore(settings, "turning off " SETTING_PREFIX "USE_PROCESS_SAMPLING");
}

void settings_finish(struct settings *settings)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        struct setting_value *value = &settings->of[setting];

        if ((!value->text || !*value->text) && known[setting].fallback) {
            *value = (struct setting_value){.text = known[setting].fallback};
            parse(known[setting].kind, value->text, &value->number);
        }
    }
    default_to(settings, SETTING_TRACE, !setting_is_on(settings, SETTING_PROFILE));
    default_to(settings, SETTING_PROFILE, !setting_is_on(settings, SETTING_TRACE));
    default_to(settings, SETTING_USE_SAMPLING,
               setting_is_on(settings, SETTING_SAMPLING_CPUTIME) ||
                   setting_is_on(settings, SETTING_SAMPLING_REALTIME));
    note_unsupported_values(settings);
}

void settings_free(struct settings *settings)
{
    VEC_FREE(&settings->ignored);
    arena_free(&settings->text);
}
