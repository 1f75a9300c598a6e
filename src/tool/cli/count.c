/* sonde count */
#include "tool/cli/saving.h"

static int run(const struct invocation *invocation)
{
    return saving_run_program(invocation, &(struct record_options){.counts_exactly = true});
}

static const struct command_option options[] = {
    NEW_OUTPUT_OPTION, KEEP_ARGUMENTS_OPTION, SAVE_OPTIONS, {0}};

static const struct term examples[] = {
    {"sonde count -- ./solver input.dat", "count it, and print the functions that do most"},
    {"sonde count -q -o counts.sonde -- ./solver", "only save the counts"},
    {"sonde report counts.sonde --view counters --format json", "every total, for a script"},
    {0},
};

const struct command command_count = {
    .name = "count",
    .summary = "run a program and count its instructions and FLOPs",
    PROGRAM_COMMAND,
    .details =
        "Counts instructions, FLOPs, loads, stores and branches exactly, in all threads and "
        "children, by function and line, with no hardware counters. That slows the "
        "program, so take times from 'sonde record'. The summary goes to stderr.\n" PROGRAM_ENDINGS,
    .options = options,
    .examples = examples,
    .run = run,
};
