/* The options of every command that saves a result. */
#ifndef SONDE_CLI_SAVE_OPTIONS_H
#define SONDE_CLI_SAVE_OPTIONS_H

#include "tool/cli/command.h"
#include "tool/launch/save.h"

/* clang-format off */
#define SAVE_OPTIONS                                                          \
    {"quiet", 'q', NULL, "print no summary and no progress"},                 \
    {"no-source", 0, NULL, "keep source and machine code out of the result"}, \
    {"debuginfod", 0, NULL, "fetch missing debug info from $DEBUGINFOD_URLS"}
/* clang-format on */

static inline struct save_options save_options_given(const struct invocation *invocation)
{
    return (struct save_options){
        .omit_source = option_value(invocation, "no-source"),
        .use_debuginfod = option_value(invocation, "debuginfod"),
        .quiet = option_value(invocation, "quiet"),
    };
}

#endif
