#include "tool/cli/messages.h"

#include "common/base/alloc.h"
#include "common/base/plain.h"
#include "tool/cli/options.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 1, 0))) static void print_message(const char *format,
                                                                va_list arguments)
{
    char *message = alloc_vformat(format, arguments);

    fputs("sonde: ", stderr);
    plain_write_lines(stderr, message);
    fputc('\n', stderr);
    free(message);
}

void command_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

int command_failure_status(const struct command *command)
{
    return command->wraps_program ? STATUS_WRAPPER_FAILED : STATUS_FAILED;
}

int command_fail(const struct invocation *invocation, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    return invocation ? command_failure_status(invocation->command) : STATUS_FAILED;
}

int command_usage_error(const struct invocation *invocation, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    if (!invocation) {
        fputs("Try 'sonde --help'.\n", stderr);
        return STATUS_USAGE;
    }
    fprintf(stderr, "Try 'sonde %s --help'.\n", invocation->command->name);
    return invocation->command->wraps_program ? STATUS_WRAPPER_FAILED : STATUS_USAGE;
}

bool command_finish_output(void)
{
    /* stdio keeps no cause for an earlier failure, so a further byte is tried. */
    if (ferror(stdout))
        fputc('\n', stdout);
    errno = EIO;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    command_say("cannot write the output: %s", strerror(errno));
    clearerr(stdout);
    return false;
}
