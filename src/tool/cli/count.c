/* sonde count */
#include "tool/cli/save_options.h"
#include "tool/launch/record.h"
#include "tool/launch/signals.h"

static int run(const struct invocation *invocation)
{
    struct record_options options = {
        .command = invocation->operands,
        .output = option_value(invocation, "output"),
        .counts_exactly = true,
        .save = save_options_given(invocation),
    };
    struct recording recording;
    struct error error;

    if (invocation->operand_count == 0)
        return command_usage_error(invocation, "no program to run; use 'sonde count -- PROGRAM'");
    int status = record_run(&options, &recording, &error);
    /* Even a quiet run must not let a script trust a part for the whole. */
    if (status == 0 && options.save.quiet && recording.profile.run.counting != COUNTING_WHOLE)
        command_fail(invocation, "the counts are incomplete; 'sonde report' says why");
    recording_free(&recording);
    if (status == 0)
        return signals_end_like(recording.wait_status);
    command_fail(invocation, "%s", error.message);
    return status;
}

static const struct command_option options[] = {
    {"output", 'o', "FILE",
     "save the result here, replacing FILE (default: a new\nPROGRAM.sonde or PROGRAM.N.sonde)"},
    SAVE_OPTIONS,
    {0},
};

const struct command command_count = {
    .name = "count",
    .summary = "run a program and count its instructions and FLOPs exactly",
    .operands = "-- PROGRAM [ARGUMENTS]",
    .details = "Counts instructions, FLOPs, loads, stores and branches in all threads and\n"
               "children, by function and line, with no PMU. That slows the program, so\n"
               "take times from 'sonde record'. The summary goes to stderr. sonde ends as the\n"
               "program ended, or with 125, 126 or 127 as 'sonde record' does.\n"
               "\n"
               "Examples:\n"
               "  sonde count -- ./solver input.dat\n"
               "  sonde count -q -o after.sonde -- ./solver\n"
               "  sonde report after.sonde --view counters --format json\n",
    .options = options,
    .wraps_program = true,
    .run = run,
};
