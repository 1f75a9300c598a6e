/* sonde compare: is one command slower than another? */
#include "common/base/alloc.h"
#include "tool/cli/messages.h"
#include "tool/cli/reading.h"
#include "tool/diff/print.h"
#include "tool/launch/signals.h"

#include <string.h>

enum { STATUS_SLOWER = 3, STATUS_UNDECIDED = 4, USUAL_ROWS = 10 };
enum { USUAL_THRESHOLD_PERCENT = 5, USUAL_BUDGET_S = 120 };

static bool read_threshold(const struct invocation *invocation, double *percent)
{
    const char *text = option_value(invocation, "threshold");
    char *end;

    if (!text)
        return true;
    *percent = strtod(text, &end);
    if (end > text && end == text + strspn(text, "0123456789.") && *percent < 1e9 &&
        (!*end || strcmp(end, "%") == 0))
        return true;
    command_usage_error(invocation, "--threshold takes a number such as 10 or 2.5%%, not '%s'",
                        text);
    return false;
}

static bool read_budget(const struct invocation *invocation, double *seconds)
{
    const char *text = option_value(invocation, "budget");
    uint64_t ns;

    if (!text)
        return true;
    if (!parse_duration(text, strlen(text), &ns)) {
        command_usage_error(invocation, "--budget takes seconds or a time such as 5m, not '%s'",
                            text);
        return false;
    }
    *seconds = (double)ns / 1e9;
    return true;
}

static bool parse_options(const struct invocation *invocation, struct comparison_options *options)
{
    if (invocation->operand_count != SIDES) {
        command_usage_error(invocation, "compare takes two commands, each in quotes: "
                                        "sonde compare './old input' './new input'");
        return false;
    }
    for (enum side side = 0; side < SIDES; side++) {
        const char *line = options->lines[side] = invocation->operands[side];

        if (!line[strspn(line, " \t\n")]) {
            command_usage_error(invocation, "command %c is empty", 'A' + side);
            return false;
        }
    }
    options->gauge = (enum gauge)option_choice(invocation, "metric", GAUGE_AUTO);
    options->threshold_percent = USUAL_THRESHOLD_PERCENT;
    options->budget_s = USUAL_BUDGET_S;
    options->finds_functions = !option_value(invocation, "no-functions");
    return read_threshold(invocation, &options->threshold_percent) &&
           read_budget(invocation, &options->budget_s);
}

static int run(const struct invocation *invocation)
{
    static const int statuses[] = {[VERDICT_UNDECIDED] = STATUS_UNDECIDED,
                                   [VERDICT_NOT_SLOWER] = 0,
                                   [VERDICT_SLOWER] = STATUS_SLOWER};
    struct comparison comparison = {0};
    int format = option_choice(invocation, "format", COMPARISON_TEXT), status;
    struct error error;

    uint64_t limit = format == COMPARISON_JSON ? 0 : USUAL_ROWS;
    if (!option_number(invocation, "limit", 0, UINT32_MAX, &limit) ||
        !parse_options(invocation, &comparison.options))
        return STATUS_USAGE;
    if (comparison_run(&comparison, &error)) {
        status = command_fail(invocation, "no verdict: %s", error.message);
    } else {
        print_comparison(stdout, (enum comparison_format)format, limit, &comparison);
        if (*comparison.profile_failure.message)
            command_say("no functions are named, since profiling failed: %s",
                        comparison.profile_failure.message);
        status = statuses[comparison.verdict];
    }
    comparison_free(&comparison);
    if (comparison.is_interrupted)
        signals_suffer(SIGINT);
    return status;
}

static const char *const formats[] = {"text", "json", "markdown", NULL};
static const char *const gauges[] = {"auto", "wall", "cpu", "instructions", NULL};
static const char *const gauge_meanings[] = {
    "wall time, less the waits for a CPU if both commands run one thread",
    "wall time",
    "CPU time",
    "exact counts",
};

static const struct command_option options[] = {
    {"threshold", 0, "PERCENT", "how much slower B may be", .usual = "5"},
    {"budget", 0, "TIME", "start no more pairs after this, in seconds or with a unit",
     .usual = "120"},
    {"metric", 0, "METRIC", "what to compare", .usual = "auto", .choices = gauges,
     .meanings = gauge_meanings},
    FORMAT_OPTION(formats),
    {"limit", 'n', "N", "at most N functions, or all with 0", .usual = "10, or all in JSON"},
    {"no-functions", .help = "give the verdict alone, with no profiled runs"},
    {0},
};

static const struct term examples[] = {
    {"sonde compare './old input.dat' './new input.dat'", "did the change slow it down?"},
    {"sonde compare --metric instructions --threshold 1 ./old ./new", "a verdict with no noise"},
    {"sonde compare --budget 5m --format markdown ./old ./new > comment.md", "for a code review"},
    {0},
};

const struct command command_compare = {
    .name = "compare",
    .summary = "run two commands in turn: is the second one slower?",
    .operands = "'COMMAND A' 'COMMAND B'",
    .subject = SUBJECT_FILE,
    .details =
        "Runs pairs in random order until B is known to be within the threshold or beyond "
        "it, then names the functions that changed. The commands are shell lines; they get "
        "no input, and their output is hidden.\n"
        "sonde exits with 0 if B is not slower, 3 if it is, 4 if the budget ended first, and "
        "1 if a command failed.",
    .options = options,
    .examples = examples,
    .run = run,
};
