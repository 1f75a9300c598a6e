#include "tool/cli/reading.h"

#include "common/base/alloc.h"
#include "tool/cli/messages.h"
#include "tool/launch/leftovers.h"
#include "tool/result/result.h"

#include <fnmatch.h>
#include <string.h>

/* An empty one leaves `ns` alone. */
static bool parse_moment(const char *text, size_t length, uint64_t *ns)
{
    return length == 0 || parse_duration(text, length, ns);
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
    /* Taking only the last would give figures for less than was asked. */
    static const char *const single[] = {"function", "region", "time"};

    for (size_t i = 0; i < COUNT_OF(single); i++)
        if (option_value_at(invocation, single[i], 1))
            return command_usage_error(invocation, "--%s can be given only once", single[i]);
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

int reading_check_output(const struct invocation *invocation)
{
    const char *output = option_value(invocation, "output");

    if (output && fnmatch("*.sonde", output, 0) == 0)
        return command_fail(invocation, "cannot write %s: that is the name of a result", output);
    return 0;
}
