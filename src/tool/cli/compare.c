/* sonde compare: is one command slower than another? */
#include "common/base/alloc.h"
#include "tool/cli/command.h"
#include "tool/diff/print.h"
#include "tool/launch/signals.h"

#include <string.h>

enum { STATUS_SLOWER = 3, STATUS_UNDECIDED = 4, USUAL_ROWS = 10 };
enum { USUAL_THRESHOLD_PERCENT = 5, USUAL_BUDGET_S = 120 };

/* Like option_number, for a decimal number that `unit` may follow. */
static bool option_amount(const struct invocation *invocation, const char *name, const char *unit,
                          double *amount)
{
    const char *text = option_value(invocation, name);
    char *end;

    if (!text)
        return true;
    *amount = strtod(text, &end);
    if (end > text && end == text + strspn(text, "0123456789.") && *amount < 1e9 &&
        (!*end || strcmp(end, unit) == 0))
        return true;
    command_usage_error(invocation, "--%s takes a number such as 10 or 2.5%s, not '%s'", name, unit,
                        text);
    return false;
}

static bool parse_options(const struct invocation *invocation, struct comparison_options *options)
{
    static const char *const gauges[] = {"auto", "wall", "cpu", "instructions", NULL};
    int gauge = GAUGE_AUTO;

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
    if (!option_choice(invocation, "metric", gauges, &gauge))
        return false;
    options->gauge = (enum gauge)gauge;
    options->threshold_percent = USUAL_THRESHOLD_PERCENT;
    options->budget_s = USUAL_BUDGET_S;
    options->finds_functions = !option_value(invocation, "no-functions");
    return option_amount(invocation, "threshold", "%", &options->threshold_percent) &&
           option_amount(invocation, "budget", "s", &options->budget_s);
}

static int run(const struct invocation *invocation)
{
    static const char *const formats[] = {"text", "json", "markdown", NULL};
    static const int statuses[] = {[VERDICT_UNDECIDED] = STATUS_UNDECIDED,
                                   [VERDICT_NOT_SLOWER] = 0,
                                   [VERDICT_SLOWER] = STATUS_SLOWER};
    struct comparison comparison = {0};
    int format = COMPARISON_TEXT, status;
    struct error error;

    if (!option_choice(invocation, "format", formats, &format))
        return STATUS_USAGE;
    uint64_t limit = format == COMPARISON_JSON ? 0 : USUAL_ROWS;
    if (!option_number(invocation, "limit", 0, UINT32_MAX, &limit) ||
        !parse_options(invocation, &comparison.options))
        return STATUS_USAGE;
    if (comparison_run(&comparison, &error)) {
        status = command_fail(invocation, "no verdict: %s", error.message);
    } else {
        print_comparison(stdout, (enum comparison_format)format, limit, &comparison);
        if (*comparison.profile_failure.message)
            command_fail(invocation, "no functions are named, since profiling failed: %s",
                         comparison.profile_failure.message);
        status = statuses[comparison.verdict];
    }
    comparison_free(&comparison);
    if (comparison.is_interrupted)
        signals_suffer(SIGINT);
    return status;
}

static const struct command_option options[] = {
    {"threshold", 0, "PERCENT", "how much slower B may be (default: 5)"},
    {"budget", 0, "SECONDS", "start no more pairs after this (default: 120)"},
    {"metric", 0, "METRIC",
     "wall, cpu, instructions (exact counts) or auto, the\n"
     "default: wall time, less the waits for a CPU if\n"
     "both commands run one thread"},
    {"format", 0, "FORMAT", "text (the default), json or markdown"},
    {"limit", 'n', "N", "at most N functions, or all with 0 (default: 10,\nor all in JSON)"},
    {"no-functions", 0, NULL, "give the verdict alone, with no profiled runs"},
    {0},
};

const struct command command_compare = {
    .name = "compare",
    .summary = "run two commands in turn and tell whether the second is slower",
    .operands = "'COMMAND A' 'COMMAND B'",
    .details = "Runs pairs in random order until B is known to be within the threshold or\n"
               "beyond it, then names the functions that changed. The commands are shell\n"
               "lines; they get no input, and their output is hidden.\n"
               "\n"
               "Exit status: 0 if B is not slower, 3 if it is, 4 if the budget ended first,\n"
               "1 if a command failed.\n"
               "\n"
               "Examples:\n"
               "  sonde compare './old input.dat' './new input.dat'\n"
               "  sonde compare --metric instructions --threshold 1 ./old ./new\n"
               "  sonde compare --format markdown ./old ./new > comment.md\n",
    .options = options,
    .run = run,
};
