/* What the commands that save a result share: their options, and running the program. */
#ifndef SONDE_CLI_SAVING_H
#define SONDE_CLI_SAVING_H

#include "tool/cli/options.h"
#include "tool/launch/record.h"

/* For a command's table. */
/* clang-format off */
#define OUTPUT_OPTION(default_name)                                                           \
    {"output", 'o', "FILE", "save the result here, replacing an earlier one", .usual = (default_name),  \
     .subject = SUBJECT_FILE}
#define NEW_OUTPUT_OPTION OUTPUT_OPTION("a new PROGRAM.sonde or PROGRAM.N.sonde")
#define FREQUENCY_OPTION \
    {"frequency", 'F', "HZ", "samples a CPU second in each thread", .usual = "500"}
#define QUIET_OPTION {"quiet", 'q', .help = "print no summary and no progress"}
#define NO_SOURCE_OPTION {"no-source", .help = "keep source and machine code out of the result"}
#define DEBUGINFOD_OPTION {"debuginfod", .help = "fetch missing debug info from $DEBUGINFOD_URLS"}
#define KEEP_ARGUMENTS_OPTION \
    {"keep-arguments", .help = "keep all arguments of child processes, not only names of files"}
#define SAVE_OPTIONS QUIET_OPTION, NO_SOURCE_OPTION, DEBUGINFOD_OPTION
/* clang-format on */

#define PROGRAM_COMMAND \
    .operands = "-- PROGRAM [ARGUMENTS]", .subject = SUBJECT_PROGRAM, .wraps_program = true
#define PROGRAM_ENDINGS                                                                    \
    "sonde ends as the program ended, or with 125 (its own failure), 126 (cannot run the " \
    "program) "                                                                            \
    "or 127 (not found)."

struct save_options saving_options(const struct invocation *invocation);

/* These return 0, or else the status to exit with, having said why. */

/* Refuses "-o -": a result is no text. */
int saving_check_output(const struct invocation *invocation);
/* Sets the command, the output, the rate and `save`. The output may not be a file that the program
 * reads. */
int saving_read_program(const struct invocation *invocation, struct record_options *options);

/* Records the operands with `options`, and ends as the program ended. */
int saving_run_program(const struct invocation *invocation, struct record_options *options);

#endif
