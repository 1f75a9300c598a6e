/* sonde gprofng */
#include "tool/cli/command.h"
#include "tool/gprofng/collect.h"
#include "tool/gprofng/display.h"
#include "tool/launch/signals.h"

#include <string.h>

extern const struct command command_events;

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
        command_print_help(invocation->command, stdout);
    } else if (request.wants_version) {
        print_version();
    } else if (request.wants_counters) {
        status = command_run(&command_events, 0, (char *[]){NULL});
    } else if (!*request.options.command) {
        status = command_usage_error(invocation, "no program to run");
    } else {
        status = gprofng_collect(&request, &wait_status, &error);
        if (status)
            command_fail(invocation, "%s", error.message);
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
        command_print_help(invocation->command, stdout);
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

const struct command command_gprofng = {
    .name = "gprofng",
    .summary = "record and display with gprofng's command lines",
    .operands = "collect app [FLAGS] PROGRAM [ARGUMENTS]\n"
                "       sonde gprofng display text -COMMAND... EXPERIMENT...",
    .details = "Flags of collect app:\n"
               "  -o NAME.er          a new experiment (default: test.N.er)\n"
               "  -O NAME.er          the same, replacing an earlier experiment\n"
               "  -p off|on|lo|hi|MS  the sampling interval (on: 10 ms, lo: 100, hi: 1)\n"
               "  -t [START-]END      when to sample, in seconds, or with m in minutes\n"
               "  -H on               count allocations and leaks\n"
               "  -h COUNTERS         count these events; alone, list them\n"
               "  -C LABEL            keep a remark in NAME.er/notes\n"
               "  -s, -i, -F, -a      accepted: waits, I/O, children and source are always kept\n"
               "\n"
               "docs/gprofng.md lists the commands of display text. Experiments recorded by\n"
               "gprofng itself cannot be read. After eval \"$(sonde env)\", the word 'sonde' can\n"
               "be left out.\n"
               "\n"
               "Examples:\n"
               "  sonde gprofng collect app -O run.er ./solver input.dat\n"
               "  sonde gprofng display text -limit 5 -functions run.er\n",
    .parses_itself = true,
    .run = run,
};
