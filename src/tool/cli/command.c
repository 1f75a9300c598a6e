#include "tool/cli/command.h"

#include "common/base/alloc.h"
#include "tool/cli/help.h"
#include "tool/cli/messages.h"
#include "tool/cli/options.h"

#include <signal.h>

int command_run(const struct command *command, int argc, char **argv)
{
    struct invocation invocation;
    struct sigaction on_pipe;

    sigaction(SIGPIPE, NULL, &on_pipe);
    alloc_set_failure_status(command_failure_status(command));
    int status = invocation_parse(&invocation, command, argc, argv);
    if (status == 0 && option_value(&invocation, help_option.name))
        help_print(command, stdout);
    else if (status == 0)
        status = command->run(&invocation);
    invocation_free(&invocation);
    /* Running a program leaves it ignored, but a closed pipe ends every command alike. */
    sigaction(SIGPIPE, &on_pipe, NULL);
    return command_finish_output() ? status : command_failure_status(command);
}
