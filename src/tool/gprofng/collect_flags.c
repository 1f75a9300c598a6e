#include "tool/gprofng/collect_flags.h"

#include "common/base/alloc.h"

#include <math.h>
#include <string.h>

enum { HZ_LOW = 10, HZ_ON = 100, HZ_HIGH = 1000 };

/* Longer than any run, and far from overflow. */
#define NEVER_NS 1e18

/* `choices` are written "a|b". */
static bool is_among(const char *word, const char *choices)
{
    for (;; choices++) {
        size_t length = strcspn(choices, "|");

        if (strlen(word) == length && strncmp(word, choices, length) == 0)
            return true;
        choices += length;
        if (!*choices)
            return false;
    }
}

/* Reads a plain decimal number and moves past it; negative if there is none. */
static double take_number(const char **text)
{
    const char *start = *text;
    char *end;
    double number = strtod(start, &end);

    *text += strspn(start, "0123456789.");
    return end == *text && end > start ? number : -1;
}

static bool is_number(const char *text)
{
    return take_number(&text) >= 0 && !*text;
}

static void remark(struct collect_request *request, const char *flag, const char *text)
{
    VEC_PUSH(&request->remarks, arena_format(&request->text, "%s %s", flag, text));
}

static bool read_new_name(struct collect_request *request, const char *value)
{
    size_t length = strlen(value), suffix = strlen(".er");

    while (length && value[length - 1] == '/')
        length--;
    request->experiment = arena_copy(&request->text, value, length);
    request->overwrites = false;
    return length > suffix && strcmp(request->experiment + length - suffix, ".er") == 0;
}

static bool read_any_name(struct collect_request *request, const char *value)
{
    bool is_valid = read_new_name(request, value);

    request->overwrites = true;
    return is_valid;
}

static bool read_interval(struct collect_request *request, const char *value)
{
    const char *unit = value;
    double interval = take_number(&unit), hz;

    request->is_unsampled = is_among(value, "off|0");
    if (request->is_unsampled || is_among(value, "on"))
        hz = HZ_ON;
    else if (is_among(value, "lo|low"))
        hz = HZ_LOW;
    else if (is_among(value, "hi|high"))
        hz = HZ_HIGH;
    else if (interval > 0 && is_among(unit, "|m|u"))
        hz = (*unit == 'u' ? 1e6 : 1e3) / interval;
    else
        return false;
    if (hz < 1 || hz > RECORD_MOST_HZ)
        remark(request, "-p", "is outside 0.05 to 1000 ms, so the nearer of those is used");
    request->options.hz = (uint32_t)lround(fmin(fmax(hz, 1), RECORD_MOST_HZ));
    return true;
}

/* Negative if it is no time. */
static double take_nanoseconds(const char **text)
{
    double ns = take_number(text) * (**text == 'm' ? 60e9 : 1e9);

    *text += **text == 'm' || **text == 's';
    return fmin(ceil(ns), NEVER_NS);
}

static bool read_duration(struct collect_request *request, const char *value)
{
    double start = 0, end = take_nanoseconds(&value);

    if (*value == '-') {
        value++;
        start = end;
        end = take_nanoseconds(&value);
    }
    if (*value || start < 0 || end < 0 || (end > 0 && end <= start))
        return false;
    request->options.sample_window =
        (struct raw_window){(uint64_t)start, end > 0 ? (uint64_t)(end - start) : 0};
    return true;
}

/* Each counter may be followed by its rate of overflow, which counting has no use for. */
static bool read_counters(struct collect_request *request, const char *value)
{
    size_t before = request->events.count;

    if (is_among(value, "off"))
        return true;
    for (char *rest = arena_string(&request->text, value), *name; (name = strsep(&rest, ","));)
        if (!is_among(name, "|on|auto|hi|high|lo|low") && !is_number(name))
            VEC_PUSH(&request->events, is_among(name, "insts") ? "instructions" : name);
    remark(request, "-h",
           request->events.count > before
               ? "gives totals by thread, not by function: see 'sonde report --view counters'"
               : "without a counter's name is not supported, and is ignored");
    return true;
}

static bool read_heap(struct collect_request *request, const char *value)
{
    request->options.records_heap = is_among(value, "on");
    return is_among(value, "on|off");
}

static bool read_threshold(struct collect_request *request, const char *value)
{
    const char *threshold = arena_copy(&request->text, value, strcspn(value, ","));

    return is_among(threshold, "on|off|all|calibrate") || is_number(threshold);
}

static bool read_following(struct collect_request *request, const char *value)
{
    if (!is_among(value, "on|all"))
        remark(request, "-F", "is not supported but for 'on': every child is recorded");
    return is_among(value, "on|all|off") || *value == '=';
}

static bool read_label(struct collect_request *request, const char *value)
{
    VEC_PUSH(&request->labels, value);
    return true;
}

/* One without a reader asks for what sonde always does, and `takes` lists its values. */
static const struct flag {
    const char *name, *takes;
    bool (*read)(struct collect_request *request, const char *value);
} flags[] = {
    {"-o", "a name that ends in .er", read_new_name},
    {"-O", "a name that ends in .er", read_any_name},
    {"-p", "off|on|lo|hi or milliseconds", read_interval},
    {"-t", "[START-]END, each in seconds or with m for minutes", read_duration},
    {"-h", "counters", read_counters},
    {"-H", "on|off", read_heap},
    {"-s", "on|off|all or microseconds", read_threshold},
    {"-F", "on|off|=REGEX", read_following},
    {"-C", "a label", read_label},
    {"-i", "on|off", NULL},
    {"-a", "off|on|ldobjects|src|usedldobjects|usedsrc", NULL},
};

static int read_value(struct collect_request *request, const char *name, const char *value,
                      struct error *error)
{
    if (is_among(name, "-S|-j|-J")) {
        remark(request, name, "is not supported, and is ignored");
        return value ? 0 : error_set(error, "%s needs a value", name);
    }
    /* Ignoring these would run the program unasked, or let the user's signal kill it. */
    if (is_among(name, "-n|-y|-l"))
        return error_set(error, "%s is not supported, so the program was not run", name);
    for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        if (strcmp(flag->name, name) != 0)
            continue;
        if (!value)
            return error_set(error, "%s needs a value: %s", name, flag->takes);
        if (flag->read ? flag->read(request, value) : is_among(value, flag->takes))
            return 0;
        return error_set(error, "%s takes %s, not '%s'", name, flag->takes, value);
    }
    return error_set(error, "unknown option '%s'", name);
}

int collect_flags_read(char **words, struct collect_request *request, struct error *error)
{
    request->options.hz = HZ_ON;
    while (*words && **words == '-') {
        const char *name = *words++;

        if (is_among(name, "--"))
            break;
        if (is_among(name, "--help"))
            request->wants_help = true;
        else if (is_among(name, "--version|-V"))
            request->wants_version = true;
        else if (is_among(name, "--verbose|-v"))
            remark(request, name, "is not supported, and is ignored");
        else if (is_among(name, "-h") && !*words)
            request->wants_counters = true;
        else if (read_value(request, name, *words++, error))
            return -1;
    }
    if (request->is_unsampled)
        request->options.sample_window = (struct raw_window){(uint64_t)NEVER_NS, 0};
    if (request->events.count)
        VEC_PUSH(&request->events, NULL);
    request->options.command = words;
    request->options.save.quiet = true;
    return 0;
}

void collect_request_free(struct collect_request *request)
{
    VEC_FREE(&request->events);
    VEC_FREE(&request->labels);
    VEC_FREE(&request->remarks);
    arena_free(&request->text);
}
