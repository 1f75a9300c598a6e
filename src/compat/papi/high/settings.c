#include "compat/papi/high/settings.h"

#include "common/base/plain.h"
#include "runtime/counters/source.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct high_settings high_settings;

void high_say(const char *kind, const char *format, ...)
{
    char text[PATH_MAX];
    int saved_errno = errno;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    fprintf(stderr, "PAPI-HL %s: ", kind);
    plain_write(stderr, text);
    fputc('\n', stderr);
    funlockfile(stderr);
    errno = saved_errno;
}

/* Scripts look for the name that was asked for. But "cycles" is the key of a region's own clock. */
static const char *key_for(const char *typed, const struct counter_event *event)
{
    if (event->preset &&
        (counter_names_match(typed, event->preset) || counter_names_match(typed, "cycles")))
        return event->preset;
    return counter_names_match(typed, event->name) ? event->name : typed;
}

static bool is_switched_on(const char *variable)
{
    const char *value = getenv(variable);

    return value && *value && strcmp(value, "0") != 0;
}

/* Any other text after a = belongs to the name, as the qualifiers of native events do. */
static bool cut_suffix(char *name, const char *suffix)
{
    char *end = strrchr(name, '=');

    if (!end || !counter_names_match(end + 1, suffix))
        return false;
    while (end > name && end[-1] == ' ')
        end--;
    *end = '\0';
    return true;
}

/* `trial` holds the events so far, and tells whether one more fits. */
static void take_event(struct counter_set *trial, char *name)
{
    struct high_event chosen = {.is_instant = cut_suffix(name, "instant")};
    struct counter_problem problem;

    if (!chosen.is_instant)
        cut_suffix(name, "delta");
    int error = counter_find(name, &chosen.event, &problem);
    if (!error && chosen.event.value == COUNTER_POINTER)
        error = counter_fail(&problem, COUNTER_MISUSE, -EINVAL, "it is no number",
                             "read it with PAPI_read");
    if (error || counter_set_add(trial, &chosen.event, &problem) != 0) {
        char text[COUNTER_NAME_BYTES + 2 * COUNTER_TEXT_BYTES];
        counter_explain(name, &problem, text, sizeof text);
        high_warn("left out of PAPI_EVENTS: %s", text);
        return;
    }
    snprintf(chosen.key, sizeof chosen.key, "%s", key_for(name, &chosen.event));
    high_settings.events[high_settings.event_count++] = chosen;
    high_tell("counting %s (%s)", chosen.key, counter_label_name(chosen.event.label));
}

static void take_events(const char *list)
{
    struct counter_set *trial = counter_set_create();
    char name[COUNTER_NAME_BYTES];

    high_settings.events = calloc(COUNTER_SET_MOST, sizeof *high_settings.events);
    if (!trial || !high_settings.events) {
        high_warn("there is no memory for events, so regions are only timed");
        list = "";
    }
    for (int found; (found = counter_next_name(&list, name));) {
        if (found > 0)
            take_event(trial, name);
        else
            high_warn("left out of PAPI_EVENTS: %s...: the name is too long", name);
    }
    counter_set_destroy(trial);
}

void high_settings_read(void)
{
    const char *list = getenv("PAPI_EVENTS");

    high_settings.is_verbose = is_switched_on("PAPI_HL_VERBOSE");
    high_settings.prints_report = is_switched_on("PAPI_REPORT");
    high_settings.is_off = list && counter_names_match(list, "NONE");
    if (!high_settings.is_off)
        take_events(list && list[strspn(list, " \t,")] ? list : "PAPI_TOT_CYC");
}
