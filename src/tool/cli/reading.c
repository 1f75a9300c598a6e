#include "tool/cli/reading.h"

#include "common/base/alloc.h"
#include "tool/launch/leftovers.h"
#include "tool/result/result.h"

#include <math.h>
#include <string.h>

/* Reads a moment such as "1.5" or "200ms" from exactly `length` bytes; none leave `ns` alone. */
static bool parse_moment(const char *text, size_t length, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"m", 60e9}, {"h", 3600e9}};
    size_t digits = strspn(text, "0123456789.");
    char *end;
    double value = strtod(text, &end);

    if (length == 0)
        return true;
    for (size_t i = 0; digits && end == text + digits && i < COUNT_OF(units); i++) {
        if (digits + strlen(units[i].name) == length &&
            strncmp(end, units[i].name, length - digits) == 0 && value * units[i].ns < 9e18) {
            *ns = (uint64_t)llround(value * units[i].ns);
            return true;
        }
    }
    return false;
}

static int parse_time(const struct invocation *invocation, struct filter *filter)
{
    const char *text = option_value(invocation, "time");
    uint64_t to_ns = UINT64_MAX;

    if (!text)
        return 0;
    size_t split = strcspn(text, ":-");
    if (!text[split] || !parse_moment(text, split, &filter->from_ns) ||
        !parse_moment(text + split + 1, strlen(text + split + 1), &to_ns))
        return command_usage_error(
            invocation, "--time takes FROM:TO, such as 1.5:3, 200ms: or :2, not '%s'", text);
    if (to_ns <= filter->from_ns)
        return command_usage_error(invocation, "--time %s does not end after it starts", text);
    filter->to_ns = to_ns == UINT64_MAX ? 0 : to_ns;
    return 0;
}

static int parse_filter(const struct invocation *invocation, struct filter *filter)
{
    for (int i = 0; option_value_at(invocation, "thread", i); i++)
        VEC_PUSH(&filter->threads, option_value_at(invocation, "thread", i));
    for (int i = 0; option_value_at(invocation, "process", i); i++)
        VEC_PUSH(&filter->processes, option_value_at(invocation, "process", i));
    for (int i = 0; option_value_at(invocation, "rank", i); i++)
        VEC_PUSH(&filter->ranks, option_value_at(invocation, "rank", i));
    filter->outside_mpi = option_value(invocation, "outside-mpi") != NULL;
    filter->function = option_value(invocation, "function");
    filter->region = option_value(invocation, "region");
    filter->no_inline = option_value(invocation, "no-inline") != NULL;
    return parse_time(invocation, filter);
}

static int load(const char *path, struct reading *reading, struct error *error)
{
    leftovers_settle(path);
    reading->path = path ? alloc_string(path) : result_find_newest(".", error);
    if (!reading->path || result_load(reading->path, &reading->profile, error) < 0)
        return -1;
    return selection_make(&reading->profile, &reading->filter, &reading->selection, error);
}

int reading_open(const struct invocation *invocation, const char *path, struct reading *reading)
{
    struct error error;

    *reading = (struct reading){0};
    int status = parse_filter(invocation, &reading->filter);
    if (status == 0 && load(path, reading, &error) < 0)
        status = command_fail(invocation, "%s", error.message);
    if (status != 0)
        reading_close(reading);
    return status;
}

void reading_close(struct reading *reading)
{
    selection_free(&reading->selection);
    VEC_FREE(&reading->filter.threads);
    VEC_FREE(&reading->filter.processes);
    VEC_FREE(&reading->filter.ranks);
    profile_free(&reading->profile);
    free(reading->path);
    reading->path = NULL;
}
