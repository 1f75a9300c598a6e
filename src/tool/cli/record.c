/* sonde record */
#include "tool/cli/messages.h"
#include "tool/cli/saving.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CHOICE_AUTO, CHOICE_TIMER };

#define LEAST_STREAM_CAP (1ULL << 20)
#define MOST_STREAM_CAP (1ULL << 40)

/* Reads "64M", "1.5GiB" or plain bytes; 0 if it is no size. */
static double parse_size(const char *text)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;

    if (unit) {
        size *= (double)(1024ULL << 10 * (unit - units));
        end += end[1] == 'i' ? 2 : 1;
    }
    return isdigit((unsigned char)*text) && (!*end || strcasecmp(end, "B") == 0) ? size : 0;
}

static bool option_stream_cap(const struct invocation *invocation, uint64_t *cap)
{
    const char *text = option_value(invocation, "max-raw");

    if (!text)
        return true;
    double size = parse_size(text);
    if (size < (double)LEAST_STREAM_CAP || size > (double)MOST_STREAM_CAP) {
        command_usage_error(
            invocation, "--max-raw takes a size from 1M to 1T, such as 500M or 8G, not '%s'", text);
        return false;
    }
    *cap = (uint64_t)size;
    return true;
}

/* NULL if there are none. */
static const char **event_lists(const struct invocation *invocation)
{
    VEC(const char *) lists = {0};

    if (!option_value(invocation, "events"))
        return NULL;
    do {
        const char *list = option_value_at(invocation, "events", (int)lists.count);
        VEC_PUSH(&lists, list);
    } while (*VEC_LAST(&lists));
    return lists.items;
}

static int run(const struct invocation *invocation)
{
    struct record_options options = {
        .timer_only = option_choice(invocation, "trigger", CHOICE_AUTO) == CHOICE_TIMER,
        .traces = option_value(invocation, "trace"),
        .records_heap = option_value(invocation, "heap"),
    };

    if (!option_stream_cap(invocation, &options.stream_cap))
        return STATUS_WRAPPER_FAILED;
    const char **lists = event_lists(invocation);
    options.events = lists;
    int status = saving_run_program(invocation, &options);
    free(lists);
    return status;
}

static const char *const triggers[] = {[CHOICE_AUTO] = "auto", [CHOICE_TIMER] = "timer", NULL};
static const char *const trigger_meanings[] = {
    [CHOICE_AUTO] = "perf events where they open, else the timer",
    [CHOICE_TIMER] = "the CPU-time timer alone",
};

static const struct command_option options[] = {
    NEW_OUTPUT_OPTION,
    {"events", 'e', "LIST",
     "count these events, for the program and each region; can be repeated (see 'sonde events')",
     .subject = SUBJECT_EVENTS},
    FREQUENCY_OPTION,
    {"trigger", 0, "KIND", "what sets off a sample", .usual = "auto", .choices = triggers,
     .meanings = trigger_meanings},
    {"trace", .help = "keep each region, wait and MPI call, for a timeline (see 'sonde export')"},
    {"heap", .help = "count allocations, their peak and leaks by call stack"},
    {"max-raw", 0, "SIZE", "most raw data for one process", .usual = "4G"},
    KEEP_ARGUMENTS_OPTION,
    SAVE_OPTIONS,
    {0},
};

static const struct term examples[] = {
    {"sonde record -- ./solver input.dat", "save solver.sonde, and print the summary"},
    {"sonde record -o run.sonde -F 1000 -- ./solver", "name the result, and sample faster"},
    {"sonde record -e page-faults,context-switches --heap -- ./solver",
     "also count two events, and the allocations"},
    {"sonde record -- sh -c 'sort input.dat | ./solver'", "a pipeline"},
    {"mpirun -n 4 sonde record -- ./solver", "one result for an MPI job"},
    {0},
};

const struct command command_record = {
    .name = "record",
    .summary = "run a program and say where its time went",
    PROGRAM_COMMAND,
    .details = "Every thread and child is followed. The summary goes to stderr, and raw data to "
               "$SONDE_TMPDIR, $TMPDIR or /tmp.\n" PROGRAM_ENDINGS,
    .options = options,
    .examples = examples,
    .run = run,
};
