/* rocprofiler-systems' settings, from config files, the environment and flags. */
#ifndef SONDE_ROCPROF_SETTINGS_H
#define SONDE_ROCPROF_SETTINGS_H

#include "common/base/error.h"
#include "common/base/map.h"
#include "common/base/vec.h"

#include <stdbool.h>

#define SETTING_PREFIX "ROCPROFSYS_"

enum setting {
#define SETTING(name, kind, fallback) SETTING_##name,
#include "tool/rocprof/settings.def"
#undef SETTING
    SETTING_COUNT
};

/* A later one overrides an earlier one. */
enum origin { FROM_DEFAULT, FROM_FILE, FROM_ENVIRONMENT, FROM_PRESET, FROM_FLAG };

enum setting_kind {
    KIND_TEXT,
    KIND_BOOLEAN,
    KIND_SECONDS,
    KIND_RATE,
    KIND_LEVEL,
    KIND_OWN_SECONDS, /* one timer's: a negative number stands for the common setting */
    KIND_OWN_RATE,
};

struct setting_value {
    const char *text;
    double number; /* 0 or 1 for a boolean */
    enum origin origin;
};

/* A zeroed one is ready to be filled, and settings_finish gives it its defaults. */
struct settings {
    struct setting_value of[SETTING_COUNT];
    VEC(const char *) ignored; /* what was asked for and is not supported, each once */
    struct arena text;
};

const char *setting_name(enum setting setting);
enum setting_kind setting_kind(enum setting setting);

/* `label` is how the user named it, for the error. */
int settings_set(struct settings *settings, enum setting setting, const char *text,
                 enum origin origin, const char *label, struct error *error);
/* By its full name, in any letter case. One that sonde lacks is noted as ignored. */
int settings_set_named(struct settings *settings, const char *name, const char *text,
                       enum origin origin, struct error *error);
void settings_ignore(struct settings *settings, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

int settings_read_environment(struct settings *settings, struct error *error);
void settings_finish(struct settings *settings);
void settings_free(struct settings *settings);

/* The words of a list such as "a, b c", ending with NULL. The array is the caller's to free. */
const char **settings_split(struct settings *settings, const char *list, const char *separators);

static inline bool setting_is_on(const struct settings *settings, enum setting setting)
{
    return settings->of[setting].number != 0;
}

#endif
