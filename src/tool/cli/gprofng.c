/* sonde gprofng */
#include "tool/cli/commands.h"
#include "tool/cli/help.h"
#include "tool/cli/messages.h"
#include "tool/cli/options.h"
#include "tool/gprofng/collect.h"
#include "tool/gprofng/display.h"
#include "tool/launch/signals.h"

#include <string.h>

static bool is_word(const char *word, const char *wanted)
{
    return word && strcmp(word, wanted) == 0;
}

static void print_version(void)
{
    puts("gprofng (sonde " SONDE_VERSION ")");
}

static int collect_app(const struct invocation *invocation)
{
    struct collect_request request = {0};
    struct error error;
    int status = 0, wait_status = 0;

    if (collect_flags_read(invocation->operands + 2, &request, &error)) {
        status = command_fail(invocation, "%s", error.message);
    } else if (request.wants_help) {
        help_print(invocation->command, stdout);
    } else if (request.wants_version) {
        print_version();
    } else if (request.wants_counters) {
        status = command_run(&command_events, 0, (char *[]){NULL});
    } else if (!*request.options.command) {
        status = command_fail(invocation, "no program to run");
    } else {
        status = gprofng_collect(&request, &wait_status, &error);
        if (status)
            command_say("%s", error.message);
    }
    collect_request_free(&request);
    return status ? status : signals_end_like(wait_status);
}

static int run(const struct invocation *invocation)
{
    const char *verb = invocation->operands[0], *noun = verb ? invocation->operands[1] : NULL;

    if (!verb)
        return command_usage_error(invocation, "no command; use 'collect app' or 'display text'");
    if (is_word(verb, "--help") || is_word(verb, "-h")) {
        help_print(invocation->command, stdout);
        return 0;
    }
    if (is_word(verb, "--version") || is_word(verb, "-v")) {
        print_version();
        return 0;
    }
    if (*verb == '-')
        return command_usage_error(invocation, "unknown option '%s'", verb);
    if (is_word(verb, "collect") && is_word(noun, "app"))
        return collect_app(invocation);
    if (is_word(verb, "display") && is_word(noun, "text"))
        return gprofng_display_text(invocation->operand_count - 1, invocation->operands + 1);
    bool has_noun = noun && (is_word(verb, "collect") || is_word(verb, "display"));
    return command_fail(invocation,
                        "'gprofng %s%s%s' is not supported; use 'collect app' or 'display text'",
                        verb, has_noun ? " " : "", has_noun ? noun : "");
}

static const struct term flags[] = {
    {"-o NAME.er", "a new experiment (default: test.N.er)"},
    {"-O NAME.er", "the same, replacing an earlier experiment"},
    {"-p off|on|lo|hi|MS", "the sampling interval (on: 10 ms, lo: 100, hi: 1)"},
    {"-t [START-]END", "when to sample, in seconds, or with m in minutes"},
    {"-H on|off", "count allocations and leaks"},
    {"-h COUNTERS", "count these events; alone, list them"},
    {"-C LABEL", "keep a remark in NAME.er/notes"},
    {"-s VALUE", "accepted: waits are always kept"},
    {"-i VALUE", "accepted: input and output are always kept"},
    {"-F VALUE", "accepted: children are always followed"},
    {"-a VALUE", "accepted: source and machine code are always kept"},
    {0},
};

static const struct term examples[] = {
    {"sonde gprofng collect app -O run.er ./solver input.dat", "record an experiment"},
    {"sonde gprofng display text -limit 5 -functions run.er", "its five hottest functions"},
    {"sonde gprofng display text -help", "list the commands of display text"},
    {0},
};

const struct command command_gprofng = {
    .name = "gprofng",
    .summary = "record and display with gprofng's command lines",
    .operands = "collect app [FLAGS] PROGRAM [ARGUMENTS]\n"
                "display text -COMMAND... EXPERIMENT...",
    .subject = SUBJECT_GPROFNG,
    .details =
        "Experiments recorded by gprofng itself cannot be read. After eval \"$(sonde env)\", "
        "the word 'sonde' can be left out.\n"
        "As in gprofng, collect app exits with 1 for a wrong flag or a refused experiment. "
        "Otherwise it ends as 'sonde record' does.",
    .terms_title = "Flags of collect app",
    .terms = flags,
    .examples = examples,
    .parses_itself = true,
    .run = run,
};
