/* sonde record */
#include "tool/launch/record.h"
#include "tool/cli/save_options.h"
#include "tool/launch/signals.h"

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

static bool read_options(const struct invocation *invocation, struct record_options *options)
{
    static const char *const triggers[] = {[CHOICE_AUTO] = "auto", [CHOICE_TIMER] = "timer", NULL};
    uint64_t hz = RECORD_DEFAULT_HZ;
    int trigger = CHOICE_AUTO;

    if (!option_number(invocation, "frequency", 1, RECORD_MOST_HZ, &hz) ||
        !option_choice(invocation, "trigger", triggers, &trigger) ||
        !option_stream_cap(invocation, &options->stream_cap))
        return false;
    options->command = invocation->operands;
    options->output = option_value(invocation, "output");
    options->hz = (uint32_t)hz;
    options->timer_only = trigger == CHOICE_TIMER;
    options->traces = option_value(invocation, "trace");
    options->records_heap = option_value(invocation, "heap");
    options->save = save_options_given(invocation);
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
    struct record_options options = {0};
    struct recording recording;
    struct error error;

    if (!read_options(invocation, &options))
        return STATUS_WRAPPER_FAILED;
    if (invocation->operand_count == 0)
        return command_usage_error(invocation, "no program to run; use 'sonde record -- PROGRAM'");
    const char **lists = event_lists(invocation);
    options.events = lists;
    int status = record_run(&options, &recording, &error);
    free(lists);
    recording_free(&recording);
    if (status == 0)
        return signals_end_like(recording.wait_status);
    command_fail(invocation, "%s", error.message);
    return status;
}

static const struct command_option options[] = {
    {"output", 'o', "FILE",
     "save the result here, replacing FILE (default: a new\nPROGRAM.sonde or PROGRAM.N.sonde)"},
    {"events", 'e', "LIST",
     "count these events, for the program and each region;\ncan be repeated (see 'sonde events')"},
    {"frequency", 'F', "HZ", "samples a CPU second in each thread (default: 500)"},
    {"trigger", 0, "KIND",
     "auto: perf events where they open, else the timer\ntimer: the CPU-time timer alone"},
    {"trace", 0, NULL, "keep each region, wait and MPI call, for a timeline\n(see 'sonde export')"},
    {"heap", 0, NULL, "count allocations, their peak and leaks by call stack"},
    {"max-raw", 0, "SIZE", "most raw data for one process (default: 4G)"},
    SAVE_OPTIONS,
    {0},
};

const struct command command_record = {
    .name = "record",
    .summary = "run a program and say where its CPU time went",
    .operands = "-- PROGRAM [ARGUMENTS]",
    .details = "Every thread and child is followed. The summary goes to stderr. sonde ends as\n"
               "the program ended, or with 125 (its own failure), 126 (cannot run the program)\n"
               "or 127 (not found). Raw data goes to $SONDE_TMPDIR, $TMPDIR or /tmp.\n"
               "\n"
               "Examples:\n"
               "  sonde record -- ./solver input.dat\n"
               "  sonde record -e page-faults,context-switches -- ./solver\n"
               "  sonde record -o before.sonde -F 1000 -- python3 train.py\n",
    .options = options,
    .wraps_program = true,
    .run = run,
};
