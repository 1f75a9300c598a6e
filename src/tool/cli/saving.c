#include "tool/cli/saving.h"

#include "tool/cli/messages.h"
#include "tool/launch/signals.h"
#include "tool/result/target.h"

#include <string.h>
#include <sys/stat.h>

struct save_options saving_options(const struct invocation *invocation)
{
    return (struct save_options){
        .omit_source = option_value(invocation, "no-source"),
        .use_debuginfod = option_value(invocation, "debuginfod"),
        .quiet = option_value(invocation, "quiet"),
    };
}

int saving_check_output(const struct invocation *invocation)
{
    const char *output = option_value(invocation, "output");

    if (output && strcmp(output, "-") == 0)
        return command_usage_error(invocation, "a result is a database, not text, so -o takes a "
                                               "file; for a file named '-', use ./-");
    return 0;
}

static bool is_input(const char *output, char *const *command)
{
    struct stat status;

    if (stat(output, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    for (char *const *argument = command + 1; *argument; argument++)
        if (target_is_file(output, *argument))
            return true;
    return target_is_file(output, "/dev/stdin");
}

int saving_read_program(const struct invocation *invocation, struct record_options *options)
{
    uint64_t hz = options->hz;

    if (!option_number(invocation, "frequency", 1, RECORD_MOST_HZ, &hz))
        return STATUS_WRAPPER_FAILED;
    options->hz = (uint32_t)hz;
    options->command = invocation->operands;
    options->output = option_value(invocation, "output");
    options->keeps_arguments = option_value(invocation, "keep-arguments");
    options->save = saving_options(invocation);
    if (invocation->operand_count == 0)
        return command_usage_error(invocation, "no program to run; use 'sonde %s -- PROGRAM'",
                                   invocation->command->name);
    if (options->output && is_input(options->output, options->command))
        return command_fail(invocation, "cannot write %s: it is also the program's input",
                            options->output);
    return saving_check_output(invocation);
}

int saving_run_program(const struct invocation *invocation, struct record_options *options)
{
    struct recording recording;
    struct error error;
    int status = saving_read_program(invocation, options);

    if (status)
        return status;
    options->is_only_run = true;
    status = record_run(options, &recording, &error);
    if (status)
        command_say("%s", error.message);
    /* Even a quiet run must not let a script trust a part for the whole. */
    else if (options->counts_exactly && options->save.quiet &&
             recording.profile.run.counting != COUNTING_WHOLE)
        command_say("the counts are incomplete; 'sonde report' says why");
    recording_free(&recording);
    return status ? status : signals_end_like(recording.wait_status);
}
