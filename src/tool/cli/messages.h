/* What the commands say on stderr: "sonde: MESSAGE", with users' text made plain. */
#ifndef SONDE_CLI_MESSAGES_H
#define SONDE_CLI_MESSAGES_H

#include "tool/cli/command.h"

void command_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These return the status to exit with. `invocation` is NULL before a command is known. */
int command_fail(const struct invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
int command_usage_error(const struct invocation *invocation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

int command_failure_status(const struct command *command);

/* Flushes stdout. If any of it was lost, says so and returns false. */
bool command_finish_output(void);

#endif
