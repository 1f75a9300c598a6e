#include "tool/rocprof/flags.h"

#include "common/base/alloc.h"

#include <ctype.h>
#include <string.h>

enum { MANY = 1000 };

struct use;

struct flag {
    const char *names; /* each between blanks */
    size_t least, most;
    int (*apply)(const struct use *use);
    enum setting first, second, third;
};

/* One flag as it was given. */
struct use {
    const struct flag *flag;
    const char *name;
    VEC(const char *) values;
    struct settings *settings;
    struct command_line *line;
    struct error *error;
};

static int set(const struct use *use, enum setting setting, const char *text)
{
    return settings_set(use->settings, setting, text, FROM_FLAG, use->name, use->error);
}

static bool is_word(const char *text, const char *word)
{
    return strcasecmp(text, word) == 0;
}

static int set_one(const struct use *use)
{
    return set(use, use->flag->first, use->values.count ? use->values.items[0] : "on");
}

static int set_both(const struct use *use)
{
    return set_one(use) || set(use, use->flag->second, use->values.items[0]) ? -1 : 0;
}

static int set_output(const struct use *use)
{
    set_one(use);
    return use->values.count > 1 ? set(use, SETTING_OUTPUT_PREFIX, use->values.items[1]) : 0;
}

static int set_flat(const struct use *use)
{
    if (set_one(use))
        return -1;
    return setting_is_on(use->settings, SETTING_FLAT_PROFILE) ? set(use, SETTING_PROFILE, "on") : 0;
}

static int add_to_list(const struct use *use)
{
    const struct setting_value *list = &use->settings->of[use->flag->first];

    VEC_EACH(value, &use->values) {
        char *longer = list->origin == FROM_FLAG ? alloc_format("%s;%s", list->text, *value)
                                                 : alloc_string(*value);
        set(use, use->flag->first, longer);
        free(longer);
    }
    return 0;
}

static int set_sampling(const struct use *use)
{
    set(use, SETTING_USE_SAMPLING, "on");
    VEC_EACH(value, &use->values) {
        if (is_word(*value, "cputime"))
            set(use, SETTING_SAMPLING_CPUTIME, "on");
        else if (is_word(*value, "realtime"))
            set(use, SETTING_SAMPLING_REALTIME, "on");
        else
            return error_set(use->error, "%s takes cputime or realtime, not '%s'", use->name,
                             *value);
    }
    return 0;
}

/* [HZ [DELAY [THREAD]...]] */
static int set_timer(const struct use *use)
{
    size_t count = use->values.count;

    set(use, SETTING_USE_SAMPLING, "on");
    set(use, use->flag->first, "on");
    if (count > 2)
        settings_ignore(use->settings, "the thread list of %s", use->name);
    if (count > 0 && set(use, use->flag->second, use->values.items[0]))
        return -1;
    return count > 1 ? set(use, use->flag->third, use->values.items[1]) : 0;
}

static int set_format(const struct use *use, const char *format, bool takes_traces)
{
    enum setting text = is_word(format, "text")      ? SETTING_TEXT_OUTPUT
                        : is_word(format, "json")    ? SETTING_JSON_OUTPUT
                        : is_word(format, "console") ? SETTING_COUT_OUTPUT
                                                     : SETTING_COUNT;

    if (text != SETTING_COUNT) {
        set(use, SETTING_PROFILE, "on");
        return set(use, text, "on");
    }
    if (!takes_traces)
        return error_set(use->error, "%s takes text, json or console, not '%s'", use->name, format);
    if (is_word(format, "pftrace"))
        settings_set(use->settings, SETTING_PERFETTO_FILE, "perfetto-trace.pftrace", FROM_DEFAULT,
                     use->name, use->error);
    else if (is_word(format, "rocpd"))
        settings_ignore(use->settings, "the format rocpd");
    else if (!is_word(format, "proto"))
        return error_set(use->error, "%s takes proto, pftrace, text or json, not '%s'", use->name,
                         format);
    return is_word(format, "rocpd") ? 0 : set(use, SETTING_TRACE, "on");
}

static int set_formats(const struct use *use)
{
    int status = 0;

    set(use, SETTING_TEXT_OUTPUT, "off");
    set(use, SETTING_JSON_OUTPUT, "off");
    VEC_EACH(value, &use->values) {
        const char **formats = settings_split(use->settings, *value, ", ");

        for (const char **format = formats; *format && status == 0; format++)
            status = set_format(use, *format, use->flag->first == SETTING_TRACE);
        free(formats);
    }
    return status;
}

static int set_preset(const struct use *use)
{
    static const enum setting columns[] = {SETTING_TRACE, SETTING_PROFILE, SETTING_FLAT_PROFILE,
                                           SETTING_USE_SAMPLING};
    static const char *const presets[][1 + COUNT_OF(columns)] = {
        {"balanced", "on", "on", "off", "on"},
        {"detailed", "on", "on", "off", "on"},
        {"trace-hpc", "on", "on", "off", "on"},
        {"profile-only", "off", "on", "on", "on"},
    };

    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        if (!is_word(use->values.items[0], presets[i][0]))
            continue;
        for (size_t k = 0; k < COUNT_OF(columns); k++)
            settings_set(use->settings, columns[k], presets[i][1 + k], FROM_PRESET, use->name,
                         use->error);
        return 0;
    }
    settings_ignore(use->settings, "the preset %s", use->values.items[0]);
    return 0;
}

static int ignore(const struct use *use)
{
    settings_ignore(use->settings, "%s", use->name);
    return 0;
}

static int ask(const struct use *use)
{
    *(is_word(use->name, "--version") ? &use->line->wants_version : &use->line->wants_help) = true;
    return 0;
}

#define ONE(setting) .first = SETTING_##setting
#define TWO(one, other) ONE(one), .second = SETTING_##other
#define TIMER(name) TWO(name, name##_FREQ), .third = SETTING_##name##_DELAY

static const struct flag flags[] = {
    {" -h -? --help --version ", 0, 0, .apply = ask},
    {" -T --trace ", 0, 1, set_one, ONE(TRACE)},
    {" -P --profile ", 0, 1, set_one, ONE(PROFILE)},
    {" -F --flat-profile ", 0, 1, set_flat, ONE(FLAT_PROFILE)},
    {" -S --sample ", 0, 2, .apply = set_sampling},
    {" -f --sampling-freq --freq ", 1, 1, set_one, ONE(SAMPLING_FREQ)},
    {" -o --output ", 1, 2, set_output, ONE(OUTPUT_PATH)},
    {" --profile-format ", 1, MANY, set_formats, ONE(PROFILE)},
    {" --output-format ", 1, MANY, set_formats, ONE(TRACE)},
    {" --preset ", 1, 1, .apply = set_preset},
    {" -c --config ", 1, MANY, add_to_list, ONE(CONFIG_FILE)},
    {" -v --verbose ", 1, 1, set_one, ONE(VERBOSE)},
    {" --debug ", 0, 1, set_one, ONE(DEBUG)},
    {" --log-level ", 1, 1, set_one, ONE(LOG_LEVEL)},
    {" -w --wait ", 1, 1, set_both, TWO(TRACE_DELAY, SAMPLING_DELAY)},
    {" -d --duration ", 1, 1, set_both, TWO(TRACE_DURATION, SAMPLING_DURATION)},
    {" --trace-wait ", 1, 1, set_one, ONE(TRACE_DELAY)},
    {" --trace-duration ", 1, 1, set_one, ONE(TRACE_DURATION)},
    {" --sampling-wait ", 1, 1, set_one, ONE(SAMPLING_DELAY)},
    {" --sampling-duration ", 1, 1, set_one, ONE(SAMPLING_DURATION)},
    {" --sample-cputime --sampling-cputime --cputime ", 0, MANY, set_timer,
     TIMER(SAMPLING_CPUTIME)},
    {" --sample-realtime --sampling-realtime --realtime ", 0, MANY, set_timer,
     TIMER(SAMPLING_REALTIME)},
    {" -H --host ", 0, 1, set_one, ONE(USE_PROCESS_SAMPLING)},
    {" -C --cpu-events ", 1, MANY, add_to_list, ONE(PAPI_EVENTS)},
    {" --trace-file ", 1, 1, set_one, ONE(PERFETTO_FILE)},
    {" -D --device -i --inlines --fork --monochrome --sample-overflow --use-rocpd ", 0, MANY,
     .apply = ignore},
    {" -I --include -E --exclude -t --tids --cpus --gpus -G --gpu-events --process-freq"
     " --process-wait --process-duration --trace-buffer-size --trace-fill-policy --trace-periods"
     " --periods --trace-clock-id --profile-diff -l --launcher ",
     1, MANY, .apply = ignore},
};

static const struct flag *flag_named(const char *name)
{
    char *spaced = alloc_format(" %s ", name);
    const struct flag *found = NULL;

    for (size_t i = 0; i < COUNT_OF(flags) && !found && !strchr(name, ' '); i++)
        found = strstr(flags[i].names, spaced) ? &flags[i] : NULL;
    free(spaced);
    return found;
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && word[1] != '.' && !isdigit((unsigned char)word[1]);
}

/* Only a "--" further on tells optional values from the program. `attached` may be NULL. */
static int take_flag(struct use use, const char *attached, char ***next, bool has_dashes)
{
    if (!(use.flag = flag_named(use.name)))
        return error_set(use.error, "unknown option '%s'", use.name);
    if (attached)
        VEC_PUSH(&use.values, attached);
    while (**next && !is_flag(**next) &&
           use.values.count < (has_dashes ? use.flag->most : use.flag->least))
        VEC_PUSH(&use.values, *(*next)++);
    int status = use.values.count < use.flag->least
                     ? error_set(use.error, "%s needs a value", use.name)
                     : use.flag->apply(&use);
    VEC_FREE(&use.values);
    return status;
}

/* Letters may be joined, as in -PTH; the last one takes the values. */
static int take_word(struct use use, char ***next, bool has_dashes)
{
    const char *word = *(*next)++, *equals = strchr(word, '=');
    size_t length = strcspn(word, "=");
    char letter[] = {'-', word[1], '\0'};

    use.name = word[1] == '-' ? arena_copy(&use.settings->text, word, length) : letter;
    for (size_t i = 2; word[1] != '-' && i < length; letter[1] = word[i++]) {
        const struct flag *flag = flag_named(letter);
        char *none[] = {NULL}, **no_values = none;

        if (flag && flag->least)
            return take_flag(use, word + i, next, has_dashes);
        if (take_flag(use, NULL, &no_values, false))
            return -1;
    }
    return take_flag(use, equals ? equals + 1 : NULL, next, has_dashes);
}

int flags_read(char **words, struct settings *settings, struct command_line *line,
               struct error *error)
{
    struct use use = {.settings = settings, .line = line, .error = error};
    char **first = words, **dashes = words;

    while (*dashes && strcmp(*dashes, "--") != 0)
        dashes++;
    while (words < dashes && is_flag(*words))
        if (take_word(use, &words, *dashes != NULL))
            return -1;
    if (*dashes && words != dashes && words != first)
        return error_set(error, "'%s' belongs to no option; the program comes after --", *words);
    line->program = *dashes && words == dashes ? words + 1 : words;
    return 0;
}
