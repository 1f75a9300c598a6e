#include "tool/cli/command.h"

#include "common/base/alloc.h"
#include "tool/cli/help.h"
#include "tool/cli/messages.h"
#include "tool/cli/options.h"

int command_run(const struct command *command, int argc, char **argv)
{
    struct invocation invocation;

    alloc_set_failure_status(command_failure_status(command));
    int status = invocation_parse(&invocation, command, argc, argv);
    if (status == 0 && option_value(&invocation, help_option.name))
        help_print(command, stdout);
    else if (status == 0)
        status = command->run(&invocation);
    invocation_free(&invocation);
    return command_finish_output() ? status : command_failure_status(command);
}
